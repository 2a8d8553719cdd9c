package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
)

// safeOutput returns the command's standard output. If that is a terminal,
// control characters other than tabs and newlines are escaped. Close flushes it.
func safeOutput(cmd *cobra.Command) io.WriteCloser { return terminal.Guard(cmd.OutOrStdout()) }

// newProgressBar returns a bar on standard error, which shows only on a terminal.
// Its Update method is a layout.Progress. Call Clear before printing anything else.
func newProgressBar(cmd *cobra.Command, label string) *terminal.Bar {
	return terminal.NewBar(cmd.ErrOrStderr(), label)
}

// withPath makes an error name the path in the tree, unless it does already.
func withPath(path string, err error) error {
	if err == nil || path == "" || strings.Contains(err.Error(), path+":") {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
