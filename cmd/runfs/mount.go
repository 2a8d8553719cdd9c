package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/daemon"
	"runfs/cmd/runfs/internal/terminal"
	"runfs/fs"
)

func newMountCommand() *cobra.Command {
	var flags mountFlags
	var background, quiet bool
	cmd := &cobra.Command{
		Use:   "mount SOURCE... MOUNTPOINT",
		Short: "Show runs and HDF5 files as folders",
		Long: `Mount shows the SOURCEs as read-only folders at MOUNTPOINT, which it creates if
need be. SOURCEs that are runs with no train in common are joined. Others are merged:
where two have the same source, the first wins.

It says when the mount is ready, and serves it until Ctrl-C, SIGTERM or
'runfs unmount'. SIGHUP ends it too, but with --daemon or under systemd only opens
the log file again. When a read fails, the cause is in @errors.log, in any folder.`,
		Example: `  runfs mount /data/raw ~/runs
  runfs mount --daemon --log-file ~/runfs.log /data/proc /data/raw ~/runs
  runfs mount --no-sign-request s3://bucket/prefix ~/runs`,
		Args: wantArgs(2, anyNumber, "a SOURCE and a MOUNTPOINT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, mountpoint := args[:len(args)-1], args[len(args)-1]
			announce := func() {
				if !quiet {
					fmt.Fprintf(cmd.OutOrStdout(), "Mounted at %s\n", terminal.Escape(mountpoint))
				}
			}
			flags.service.detached = background
			if !background {
				return runMount(&flags, sources, mountpoint, announce)
			}
			if parent := daemon.Parent(); parent != nil {
				err := runMount(&flags, sources, mountpoint, parent.Ready)
				parent.Fail(err)
				return err
			}
			if err := daemon.Start(stopSignals()); err != nil {
				return err
			}
			announce()
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&background, "daemon", false, "serve in the background, and return once the mount is ready")
	cmd.Flags().BoolVar(&quiet, "quiet", false, "do not say when the mount is ready")
	return cmd
}

func runMount(flags *mountFlags, sources []string, path string, ready func()) error {
	tree, err := flags.open(sources)
	if err != nil {
		return err
	}
	defer tree.Close()
	stop := stopSignals()
	server, mountpoint, err := mountTree(tree, path, flags.mountOptions())
	if err != nil {
		return err
	}
	flags.service.started("mountpoint", mountpoint)
	ready()
	return serveUntil(stop, server, &flags.service)
}

// stopSignals is called before mounting, so that no signal leaves a dead mount behind.
func stopSignals() <-chan os.Signal {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(stop, syscall.SIGHUP)
	}
	survivePipes()
	return stop
}

// survivePipes makes a write to a closed standard output or error fail, and not kill.
func survivePipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func serveUntil(stop <-chan os.Signal, server *fs.Server, s *service) error {
	gone := make(chan error, 1)
	go func() {
		<-server.Done()
		gone <- nil
	}()
	return cmp.Or(s.run(stop, gone), server.Unmount())
}
