package main

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/child"
)

func newExecCommand() *cobra.Command {
	var flags mountFlags
	var mountpoint string
	cmd := &cobra.Command{
		Use:   "exec SOURCE... -- COMMAND [ARG...]",
		Short: "Mount for the life of one command",
		Long: `Exec mounts the SOURCEs in a temporary folder, runs COMMAND with that folder in
RUNFS_ROOT, and unmounts. This is the way to use runfs in a batch job.

Signals are passed on. The exit code is the command's, or 128 plus the signal that
killed it, or 127 if it was not found, or 126 if it could not be run.`,
		Example: `  runfs exec /data/raw/r0042 -- python analyse.py
  runfs exec /data/raw/r0042 -- sh -c 'cat "$RUNFS_ROOT/info.txt"'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash < 1 || dash == len(args) {
				return errors.New("exec needs a SOURCE, then --, then a COMMAND")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			return runExec(&flags, args[:dash], mountpoint, args[dash:])
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&mountpoint, "mountpoint", "", "mount on this `folder` instead of a temporary one")
	return cmd
}

func runExec(flags *mountFlags, sources []string, path string, argv []string) error {
	tree, err := flags.open(sources)
	if err != nil {
		return err
	}
	defer tree.Close()
	signals := child.CatchSignals()
	survivePipes()
	if path == "" {
		if path, err = os.MkdirTemp("", "runfs-"); err != nil {
			return err
		}
		defer os.Remove(path)
	}
	server, mountpoint, err := mountTree(tree, path, flags.mountOptions())
	if err != nil {
		return err
	}
	if flags.logFile == "" { // standard error is the command's
		flags.service.level = slog.LevelDebug
	}
	flags.service.started("mountpoint", mountpoint)
	code, err := child.Run(argv, []string{"RUNFS_ROOT=" + mountpoint}, signals)
	flags.service.stopped(flags.service.level, "the command has ended")
	unmountErr := server.Unmount()
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
		return &exitError{exitNoSuchFile, err}
	case err != nil:
		return &exitError{exitCannotRun, err}
	case code != 0:
		return &exitError{code, unmountErr}
	}
	return unmountErr
}
