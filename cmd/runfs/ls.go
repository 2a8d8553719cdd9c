package main

import (
	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/listing"
)

func newLsCommand() *cobra.Command {
	var flags treeFlags
	var long bool
	cmd := &cobra.Command{
		Use:   "ls SOURCE [PATH]",
		Short: "List a folder of the tree, with no mount",
		Long: `Ls lists PATH as a mount of SOURCE would show it, one name to a line. It needs no
FUSE. With -l a line has the kind (d, - or l), the size in bytes, the time and the name.`,
		Example: `  runfs ls /data/raw/r0042 sources
  runfs ls -l scan.h5 entry/data`,
		Args: wantArgs(1, 2, "a SOURCE and at most one PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := flags.open(args[:1])
			if err != nil {
				return err
			}
			defer tree.Close()
			path := ""
			if len(args) == 2 {
				path = args[1]
			}
			node, err := tree.FollowContext(cmd.Context(), path)
			if err != nil {
				return withPath(path, err)
			}
			return withPath(path, listing.Write(cmd.Context(), cmd.OutOrStdout(), tree, node, long))
		},
	}
	flags.register(cmd)
	cmd.ValidArgsFunction = flags.completePath(1)
	cmd.Flags().BoolVarP(&long, "long", "l", false, "show kinds, sizes and times")
	return cmd
}
