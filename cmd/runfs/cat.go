package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
	"runfs/internal/readahead"
	"runfs/layout"
)

func newCatCommand() *cobra.Command {
	var flags treeFlags
	cmd := &cobra.Command{
		Use:   "cat SOURCE PATH",
		Short: "Print a file of the tree, with no mount",
		Long: `Cat writes the file at PATH, as a mount of SOURCE would show it, to standard
output. It needs no FUSE, and where a mount can only give an errno it prints the
cause. On a terminal, control characters are shown as escapes.`,
		Example: `  runfs cat /data/raw/r0042 info.txt
  runfs cat scan.h5 entry/data/@roi=0:10/data.npy > first.npy`,
		Args: wantArgs(2, 2, "a SOURCE and a PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := flags.open(args[:1])
			if err != nil {
				return err
			}
			defer tree.Close()
			stopShowing := showPasses(cmd, tree, newProgressBar(cmd, ""))
			defer stopShowing()
			out := safeOutput(cmd)
			if terminal.Is(cmd.OutOrStdout()) {
				out = afterPasses{out, stopShowing}
			}
			err = withPath(args[1], copyFile(cmd.Context(), out, tree, args[1]))
			return cmp.Or(err, out.Close())
		},
	}
	flags.register(cmd)
	cmd.ValidArgsFunction = flags.completePath(1)
	return cmd
}

func copyFile(ctx context.Context, out io.Writer, tree *layout.Tree, path string) error {
	node, err := tree.FollowContext(ctx, path)
	if err != nil {
		return err
	}
	if node.Kind() != layout.File {
		return errors.New("it is a folder; 'runfs ls' lists its files")
	}
	stream := readahead.NewPool(tree.Budget().ReadAhead).NewStream(node.Reader(ctx), node.Size())
	stream.SetSpans(node.Span)
	_, err = stream.WriteTo(out)
	return err
}
