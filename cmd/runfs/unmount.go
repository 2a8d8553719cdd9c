package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"runfs/fs"
)

func newUnmountCommand() *cobra.Command {
	var lazy bool
	cmd := &cobra.Command{
		Use:   "unmount MOUNTPOINT",
		Short: "Remove a mount",
		Long: `Unmount removes a runfs mount, dead or alive, and its daemon then exits. It
refuses while a process has a file or its working folder there, unless --lazy.`,
		Example: "  runfs unmount ~/runs",
		Args:    wantArgs(1, 1, "one MOUNTPOINT"),
		RunE: func(_ *cobra.Command, args []string) error {
			err := fs.Unmount(args[0], lazy)
			if errors.Is(err, fs.ErrBusy) {
				return fmt.Errorf("%w; close its files and leave its folders, or use --lazy", err)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&lazy, "lazy", false, "detach a busy mount now, and serve its users until the last has left")
	return cmd
}
