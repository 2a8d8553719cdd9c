package main

import (
	"io"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/manpage"
)

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Example: "  runfs man | man -l -",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manpage.Render(cmd.Root(), versionName()))
			return err
		},
	}
}
