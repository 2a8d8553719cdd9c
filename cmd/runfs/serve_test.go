package main

import (
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"runfs/internal/mounttest"
)

// startServer runs a command that serves, and returns the URL that it prints.
func startServer(t *testing.T, token string, args ...string) (*mounttest.Process, *url.URL) {
	t.Helper()
	cmd := mounttest.Command(t, args...)
	cmd.Env = append(cmd.Environ(), "RUNFS_TOKEN="+token)
	p := mounttest.Start(t, cmd)
	mounttest.Eventually(t, "the server is ready", func() bool { return p.Exited() || strings.Contains(p.Stdout(), "\n") })
	line, _, _ := strings.Cut(p.Stdout(), "\n")
	printed, err := url.Parse(strings.TrimPrefix(line, "Serving at "))
	if err != nil || printed.Hostname() != "127.0.0.1" {
		t.Fatalf("%v said %s%s", args, p.Stdout(), p.Stderr())
	}
	return p, printed
}

// browse opens the printed URL, and then a link from it.
func browse(t *testing.T, printed *url.URL, link string) (status int, body []byte) {
	t.Helper()
	jar, err := cookiejar.New(nil)
	noError(t, err)
	target, err := printed.Parse(link)
	noError(t, err)
	for _, address := range []*url.URL{printed, target} {
		response, err := (&http.Client{Jar: jar}).Get(address.String())
		noError(t, err)
		status = response.StatusCode
		body, err = io.ReadAll(response.Body)
		response.Body.Close()
		noError(t, err)
	}
	if cookies := jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: "/"}); len(cookies) > 0 {
		t.Errorf("a neighbour's server would get %v", cookies)
	}
	return status, body
}

func TestServe(t *testing.T) {
	tokens := map[string]bool{}
	for _, args := range [][]string{{"serve", demoRun}, {"demo", "--serve", "--listen", "0"}} {
		p, printed := startServer(t, "", args...)
		wantText(t, p.Stdout(), "ssh -N -L "+printed.Port()+":"+printed.Host+" ")
		_, frames := browse(t, printed, "./"+framesNPY)
		wantFrames(t, args[0], frames)
		if status, _ := browse(t, printed, "/info.txt"); status != http.StatusUnauthorized {
			t.Errorf("%s answers %d without the token", args[0], status)
		}
		browse(t, printed, "./@index=x?"+printed.RawQuery)
		noError(t, p.Signal(syscall.SIGTERM))
		token := printed.Query().Get("token")
		if result := p.Wait(); result.Code != 0 || len(token) < 20 || tokens[token] || strings.Contains(result.Stderr, token) {
			t.Errorf("%s ended with %+v", args[0], result)
		}
		tokens[token] = true
	}
}

func TestServeTakesTheTokenFromTheEnvironment(t *testing.T) {
	p, printed := startServer(t, "made up & odd\r\n", "serve", demoRun)
	if status, _ := browse(t, printed, ""); status != http.StatusUnauthorized {
		t.Errorf("%s gives %d", printed, status)
	}
	printed.RawQuery = "token=made+up+%26+odd"
	if status, _ := browse(t, printed, ""); status != http.StatusOK {
		t.Errorf("%s gives %d", printed, status)
	}
	noError(t, p.Signal(syscall.SIGTERM))
	if result := p.Wait(); strings.Contains(result.Stdout+result.Stderr, "odd") {
		t.Errorf("the token is printed: %+v", result)
	}
}

func TestServeConfinesLinks(t *testing.T) {
	folder, outside := copyOf(t, mounttest.Path("testdata/plain")), mounttest.TempDir(t)
	mounttest.Output(t, mounttest.Shell(t, folder, `mv other.hdf5 "$1"; ln -s "$1/other.hdf5" .`, outside))
	for _, c := range []struct {
		flags  []string
		status int
	}{
		{nil, http.StatusInternalServerError},
		{[]string{"--allow-path", outside}, http.StatusOK},
		{[]string{"--no-token"}, http.StatusInternalServerError},
		{[]string{"--no-token", "--allow-path", outside}, http.StatusOK},
	} {
		_, printed := startServer(t, "", append([]string{"serve", filepath.Join(folder, "tree.h5")}, c.flags...)...)
		if status, body := browse(t, printed, "links/external/values/data.npy"); status != c.status {
			t.Errorf("with %v, a link out of the source gives %d %q", c.flags, status, body)
		}
	}
	_, printed := startServer(t, "", "serve", folder)
	if status, body := browse(t, printed, "other.hdf5/values/data.npy"); status != http.StatusForbidden {
		t.Errorf("a symlink out of the source gives %d %q", status, body)
	}
}

func TestDemoConfinesInputs(t *testing.T) {
	inputs, outside := mounttest.TempDir(t), mounttest.TempDir(t)
	writeInput(t, outside, "good.txt", "10001\n")
	mounttest.Output(t, mounttest.Shell(t, inputs, `ln -s "$1/good.txt" .`, outside))
	for folder, followed := range map[string]bool{outside: true, inputs: false} {
		_, printed := startServer(t, "", "demo", "--serve", "--inputs", inputs, "--inputs", folder)
		if status, body := browse(t, printed, "./"+listedTrains); (status == http.StatusOK) != followed {
			t.Errorf("a link to %s, with the inputs %s, gives %d %q", outside, folder, status, body)
		}
	}
}

func TestServeFailures(t *testing.T) {
	for line, cause := range map[string]string{
		"serve":                       "a SOURCE",
		"serve --listen localhost a":  "HOST:PORT",
		"serve --tls-cert cert.pem a": "go together",
		"serve --allow-other a":       "unknown flag",
		"demo --serve folder":         "no MOUNTPOINT",
		"demo --listen 0":             "need --serve",
	} {
		wantFailure(t, runfs(t, strings.Fields(line)...), exitUsage, cause)
	}
	_, printed := startServer(t, "", "serve", demoRun)
	wantFailure(t, runfs(t, "serve", "--listen", printed.Port(), demoRun), exitFailure, printed.Host, "in use")
	wantFailure(t, runfs(t, "serve", "--tls-cert=absent.pem", "--tls-key=key.pem", demoRun), exitFailure, "absent.pem")
}

// Only the flags are checked, so that nothing listens off loopback even if this fails.
func TestOffLoopbackNeedsTLSOrConsent(t *testing.T) {
	for address, onLoopback := range map[string]bool{
		"8642": true, "127.0.0.2:1": true, "[::1]:1": true, ":8642": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false,
	} {
		err := (&listenFlags{address: address}).check()
		if (err == nil) != onLoopback || err != nil && !strings.Contains(err.Error(), "--unencrypted") {
			t.Errorf("%s: %v", address, err)
		}
		noError(t, (&listenFlags{address: address, unencrypted: true}).check())
		noError(t, (&listenFlags{address: address, tlsCert: "cert.pem", tlsKey: "key.pem"}).check())
	}
}

func TestWhatServeSaysOffLoopback(t *testing.T) {
	everywhere := &net.TCPAddr{IP: net.IPv6unspecified, Port: 8642}
	guarded := listenFlags{address: ":8642", tlsCert: "cert.pem"}
	wantText(t, guarded.announcement(everywhere, "node17", "/p/?token=t"), "Serving at https://node17:8642/p/?token=t\n", "8642:127.0.0.1:8642 ")
	if title := titleOf([]string{"/data/raw/", "https://me:secret@host/a.h5?key=se/cret"}); title != "raw + a.h5" {
		t.Errorf("the title is %q", title)
	}
}
