package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
	"runfs/layout"
)

type chunkstatsFlags struct {
	treeFlags
	show, json, verbose bool
	pageList            string
}

func newChunkstatsCommand() *cobra.Command {
	var flags chunkstatsFlags
	cmd := &cobra.Command{
		Use:   "chunkstats FILE_OR_URL",
		Short: "Report how datasets are stored, as h5stat-extra does",
		Long: `Chunkstats prints histograms of the sizes, chunks and file pages of an HDF5 file's
datasets, from metadata alone. Its flags and JSON are those of The HDF Group's
h5stat-extra.py. Given a run or a folder it covers every file, and each dataset
has one more field, "file". A file that cannot be read is named on standard error
and left out, and the exit code is then 1.`,
		Example: `  runfs chunkstats scan.h5
  runfs chunkstats s3://bucket/granule.h5 --show --json
  runfs chunkstats /data/raw/r0042 --show`,
		Args: cobra.MatchAll(wantArgs(1, 1, "a file, a folder or a URL"), func(*cobra.Command, []string) error {
			if flags.pageList != "" && flags.pageList != "page" && flags.pageList != "dataset" {
				return fmt.Errorf("--page-list is page or dataset, not %q", flags.pageList)
			}
			return nil
		}),
		RunE: flags.run,
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.show, "show", false, "print a line for each dataset, in place of the histograms")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print a JSON array, with an object for each dataset")
	cmd.Flags().StringVar(&flags.pageList, "page-list", "", "list a paged file's contents in JSON, `by` page or dataset")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "name each file on standard error as it is done")
	cmd.Flags().Int64("page-buffer-size", 0, "accepted for h5stat-extra's sake, and ignored: see --cache-size")
	return cmd
}

// report follows h5stat-extra in which flag wins.
func (f *chunkstatsFlags) report() layout.ChunkReport {
	switch {
	case f.show && !f.json:
		return layout.ChunkLines
	case !f.show && f.pageList == "page":
		return layout.ChunksByPage
	case !f.show && f.pageList == "dataset":
		return layout.ChunksByDataset
	case f.json:
		return layout.ChunkJSON
	}
	return layout.ChunkHistograms
}

func (f *chunkstatsFlags) run(cmd *cobra.Command, args []string) error {
	tree, err := f.open(args)
	if err != nil {
		return err
	}
	defer tree.Close()
	bar := newProgressBar(cmd, "Reading")
	say := func(line string) {
		bar.Clear()
		fmt.Fprintln(cmd.ErrOrStderr(), "runfs:", terminal.Escape(hideSecrets(line, args)))
	}
	text, err := tree.ChunkStats(cmd.Context(), args[0], f.report(), bar.Update, func(name string, err error) {
		if err != nil {
			say("left out: " + err.Error())
		} else if f.verbose {
			say("read " + name)
		}
	})
	bar.Clear()
	out := safeOutput(cmd)
	_, writeErr := out.Write(text)
	return cmp.Or(writeErr, out.Close(), err)
}
