package main

import (
	"strings"

	"github.com/spf13/cobra"

	"runfs/internal/format"
)

// formatFlag is a format's name, checked as it is parsed.
type formatFlag struct{ *format.Format }

func (*formatFlag) Type() string { return "form" }

func (f *formatFlag) String() string {
	if f.Format == nil {
		return ""
	}
	return f.Name
}

func (f *formatFlag) Set(name string) (err error) {
	f.Format = nil
	if name != "" {
		f.Format, err = format.Named(name)
	}
	return err
}

// registerListing adds the flags that change what folders list.
func (f *treeFlags) registerListing(cmd *cobra.Command, formatUsage string) {
	cmd.Flags().Var(&f.format, "format", formatUsage+": "+strings.Join(format.Names(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(format.Names(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().BoolVar(&f.portable, "portable", false, "use names that Windows, SMB and FAT allow: ~ for :, and the rest percent-encoded")
}
