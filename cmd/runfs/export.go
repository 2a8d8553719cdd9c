package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/export"
	"runfs/cmd/runfs/internal/terminal"
	"runfs/internal/format"
)

const (
	maxExportJobs = 256
	// An export keeps the state that it first saw, whatever happens to the files' names and modes.
	neverRefresh = 100 * 365 * 24 * time.Hour
)

func newExportCommand() *cobra.Command {
	var flags treeFlags
	var opts export.Options
	cmd := &cobra.Command{
		Use:   "export SOURCE... PATH DEST",
		Short: "Copy a file or a view out, with no mount",
		Long: `Export copies what a mount of SOURCE would show at PATH to DEST, with its holes
and extended attributes. A file is copied as it is. Of a folder, each value is
written once, in --format, with the train IDs, counts and info.json that go with it.
What that format cannot hold is written in another, with a warning. Without --format,
a key or a dataset is written as one file if DEST is named like an HDF5, MATLAB or
TIFF file.

The export appears at DEST only when it is whole, and replaces nothing without
--force. If DEST is a folder already, the file, or the folder's contents, go into it.
Other users get no permission to it that they lack to any file that it is made from.`,
		Example: `  runfs export /data/raw/r0042 aliases/xgm/data.intensityTD/data.npy xgm.npy
  runfs export /data/raw/r0042 aliases/frames/@index=0:100 frames --format tiff
  runfs export /data/raw/r0042 aliases/frames/@index=0:100 frames.h5
  runfs export /data/raw/r0042 . r0042 --format zarr`,
		Args: cobra.MatchAll(wantArgs(3, anyNumber, "a SOURCE, a PATH and a DEST"), func(*cobra.Command, []string) error {
			if opts.Jobs < 0 || opts.Jobs > maxExportJobs {
				return fmt.Errorf("--jobs is from 1 to %d", maxExportJobs)
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error { return runExport(cmd, args, &flags, opts) },
	}
	flags.register(cmd)
	cmd.ValidArgsFunction = flags.completePath(anyNumber)
	flags.registerListing(cmd, "the `form` of a folder's values, by default the first")
	cmd.Flags().BoolVarP(&opts.Force, "force", "f", false, "replace files and whole folders of the same name at DEST")
	cmd.Flags().StringArrayVar(&opts.Exclude, "exclude", nil, "leave out sources, keys and groups whose name or path under DEST matches this `glob`; repeatable")
	cmd.Flags().IntVarP(&opts.Jobs, "jobs", "j", 0, "reads at a time (default: one for each core, from 4 to 16)")
	return cmd
}

func runExport(cmd *cobra.Command, args []string, flags *treeFlags, opts export.Options) error {
	sources, path, dest := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
	flags.refresh, opts.Format = neverRefresh, flags.format.Format
	flags.format.Format = cmp.Or(opts.Format, format.NPYFormat)
	if flags.portable {
		for _, pattern := range opts.Exclude {
			opts.Exclude = append(opts.Exclude, strings.ReplaceAll(pattern, ":", "~"))
		}
	}
	opts.Opened = &export.Opened{}
	flags.opened = opts.Opened.Add
	tree, err := flags.open(sources)
	if err != nil {
		return err
	}
	defer tree.Close()
	bar := newProgressBar(cmd, "Exporting")
	opts.Progress = bar.Update
	stopShowing := showPasses(cmd, tree, bar)
	defer stopShowing()
	plan, err := export.Prepare(cmd.Context(), tree, path, dest, opts)
	if err != nil {
		return err
	}
	// Until now there was nothing to clean up. A second signal does not wait for that.
	ctx, stop := signal.NotifyContext(cmd.Context(), stoppingSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop)
	warnings, err := plan.Run(ctx)
	stopShowing()
	bar.Clear()
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "runfs: warning:", terminal.Escape(hideSecrets(warning, sources)))
	}
	return err
}

// stoppingSignals leaves out those that were ignored at the start, as SIGHUP is under nohup.
func stoppingSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored), syscall.SIGTERM)
}
