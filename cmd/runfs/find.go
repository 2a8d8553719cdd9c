package main

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
	"runfs/internal/report/inventory"
	"runfs/layout"
)

const findCacheSize = 44 << 20

func newFindCommand() *cobra.Command {
	var flags treeFlags
	cmd := &cobra.Command{
		Use:   "find SOURCE WORD...",
		Short: "Look for keys and datasets by name",
		Long: `Find prints the keys and datasets whose names have every WORD, in any case. A line
has the path, type, shape and units, with tabs between them. A key's name includes
its source's, and .timestamp keys are left out. It exits with 1 if nothing matches.`,
		Example: `  runfs find /data/raw/r0042 motor position
  runfs find scan.h5 temperature | cut -f1`,
		Args: wantArgs(2, anyNumber, "a SOURCE and a WORD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			limitMemory(int64(flags.cacheSize))
			options := flags.options()
			// Each header is read once, and keeping them all would leave the collector no room.
			options.CacheSize = min(options.CacheSize, findCacheSize)
			tree, err := layout.Open(args[:1], options)
			if err != nil {
				return err
			}
			defer tree.Close()
			out, count := bufio.NewWriter(cmd.OutOrStdout()), 0
			err = tree.Find(cmd.Context(), args[1:], func(found layout.Found) error {
				count++
				_, err := fmt.Fprintln(out, foundLine(found))
				return err
			}, func(problem error) {
				fmt.Fprintln(cmd.ErrOrStderr(), "runfs:", terminal.Escape(hideSecrets(problem.Error(), args)))
			})
			if err == nil && count == 0 {
				err = fmt.Errorf("no key or dataset has %s in its name", strings.Join(args[1:], " and "))
			}
			return cmp.Or(err, out.Flush())
		},
	}
	flags.register(cmd)
	return cmd
}

func foundLine(found layout.Found) string {
	shape := "?"
	if found.Shape != nil {
		shape = cmp.Or(inventory.ShapeText(found.Shape), "scalar")
	}
	return strings.TrimSuffix(strings.Join([]string{terminal.Escape(found.Path), cmp.Or(found.DType, "?"), shape, terminal.Escape(found.Units)}, "\t"), "\t")
}
