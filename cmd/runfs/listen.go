package main

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"runfs/internal/web"
	"runfs/layout"
)

const (
	tokenVariable = "RUNFS_TOKEN"
	loopback      = "127.0.0.1"
)

// listenFlags are the flags of the commands that serve HTTP.
type listenFlags struct {
	address         string
	noToken         bool
	tlsCert, tlsKey string
	unencrypted     bool

	resolved *net.TCPAddr // by check, so that what is bound is what was checked
}

func (f *listenFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.address, "listen", loopback+":0", "the `address`: HOST:PORT, or a port on loopback; port 0 is any that is free")
	flags.BoolVar(&f.noToken, "no-token", false, "let in whoever can reach the port, such as other users of this machine")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&f.tlsKey, "tls-key", "", "the PEM `file` with the certificate's private key")
	flags.BoolVar(&f.unencrypted, "unencrypted", false, "off loopback and without TLS, send the token and all data in the clear")
}

// check finds a wrong command line, and completes a bare port.
func (f *listenFlags) check() error {
	if _, err := strconv.ParseUint(f.address, 10, 16); err == nil {
		f.address = net.JoinHostPort(loopback, f.address)
	}
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return fmt.Errorf("--listen wants HOST:PORT or a port, not %q", f.address)
	}
	if (f.tlsCert == "") != (f.tlsKey == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	var err error
	if f.resolved, err = net.ResolveTCPAddr("tcp", f.address); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if !f.resolved.IP.IsLoopback() && f.tlsCert == "" && !f.unencrypted {
		return fmt.Errorf("%s is not on loopback, so the token and all data would cross the network in the clear; "+
			"give --tls-cert and --tls-key, or listen on loopback behind an ssh tunnel, or accept it with --unencrypted", f.address)
	}
	return nil
}

// serve returns after a signal to stop. Downloads that are under way break off when the process ends.
func (f *listenFlags) serve(cmd *cobra.Command, tree *layout.Tree, title string, s *service) error {
	machine, _ := os.Hostname()
	typedHost, _, _ := net.SplitHostPort(f.address)
	opts := web.Options{HostNames: []string{machine, typedHost}, Title: title, Log: s.log}
	ownToken := strings.TrimSpace(os.Getenv(tokenVariable))
	if !f.noToken {
		opts.Token = cmp.Or(ownToken, rand.Text())
	}
	if f.tlsCert != "" {
		certificate, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
		if err != nil {
			return fmt.Errorf("cannot use the certificate %s with the key %s: %w", f.tlsCert, f.tlsKey, err)
		}
		opts.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	stop := stopSignals()
	listener, err := net.ListenTCP("tcp", f.resolved)
	if err != nil {
		return err
	}
	defer listener.Close()
	server, bound := web.New(tree, opts), listener.Addr().(*net.TCPAddr)
	if f.noToken && !bound.IP.IsLoopback() {
		fmt.Fprintln(cmd.ErrOrStderr(), "runfs: warning: with --no-token, everyone who can reach this machine can read the SOURCEs")
	}
	loginPath := server.LoginPath()
	if ownToken != "" { // it outlives this server, and the output may be a job's log
		loginPath = "/"
	}
	s.started("address", bound.String())
	fmt.Fprint(cmd.OutOrStdout(), f.announcement(bound, machine, loginPath))
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	return s.run(stop, failed)
}

func (f *listenFlags) announcement(bound *net.TCPAddr, machine, loginPath string) string {
	// A certificate is for a name, so the URL keeps the one that was typed.
	host, _, _ := net.SplitHostPort(f.address)
	tunnelEnd := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host, tunnelEnd = machine, loopback
	}
	scheme, port := "http", strconv.Itoa(bound.Port)
	if f.tlsCert != "" {
		scheme = "https"
	}
	origin, login := scheme+"://"+net.JoinHostPort(host, port), machine
	if current, err := user.Current(); err == nil {
		login = current.Username + "@" + machine
	}
	clients := origin + "/"
	if !f.noToken {
		clients += " with any user, and the token as the password"
	}
	if !f.noToken && loginPath == "/" {
		clients += "\n  In a browser:            the same, or add ?token= and the value of " + tokenVariable
	}
	return fmt.Sprintf(`Serving at %s

  From another machine:    ssh -N -L %s %s
  For scripts and WebDAV:  %s

Ctrl-C stops it.
`, origin+loginPath, shellWord(port+":"+net.JoinHostPort(tunnelEnd, port)), shellWord(login), clients)
}
