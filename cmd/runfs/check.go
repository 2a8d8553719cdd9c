package main

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
)

func newCheckCommand() *cobra.Command {
	var flags treeFlags
	var data, listsTrains bool
	cmd := &cobra.Command{
		Use:   "check SOURCE...",
		Short: "Look for lost files, broken indexes and damaged data",
		Long: `Check prints the lines of problems.txt of every run in SOURCE, and what cannot be
opened in plain files. With --data it also decodes every chunk, which reads all
the data. It prints nothing if all is well, and exits with 3 if it found a problem.

With --sound-trains it reads every key, and prints a file for @list with the trains
in which all can be read. The problems then go to standard error. A key that does
not open, or is lost whole, counts against no train. If the run has lost a file,
read with @partial/@list=NAME.`,
		Example: `  runfs check /data/raw/r0042
  runfs check --data /data/raw
  runfs check --sound-trains /data/raw/r0042 > inputs/sound.csv`,
		Args: wantArgs(1, anyNumber, "a SOURCE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := flags.open(args)
			if err != nil {
				return err
			}
			defer tree.Close()
			bar := newProgressBar(cmd, "Checking")
			defer bar.Clear()
			var mu sync.Mutex
			problems := 0
			var checked atomic.Bool // every run and file reports progress
			progress := func(done, total int64) {
				checked.Store(true)
				bar.Update(done, total)
			}
			report := cmd.OutOrStdout()
			problem := func(line string) {
				mu.Lock()
				defer mu.Unlock()
				problems++
				bar.Clear()
				fmt.Fprintln(report, terminal.Escape(hideSecrets(line, args)))
			}
			if listsTrains {
				report = cmd.ErrOrStderr()
				var sound []uint64
				if sound, err = tree.SoundTrains(cmd.Context(), progress, problem); err == nil {
					bar.Clear()
					err = writeTrainList(cmd.OutOrStdout(), sound)
				}
			} else {
				err = tree.Check(cmd.Context(), data, progress, problem)
			}
			if err == nil && problems > 0 {
				return &exitError{exitProblems, fmt.Errorf("problems found: %d", problems)}
			}
			if err == nil && !checked.Load() {
				return errors.New("found no run or HDF5 file to check")
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&data, "data", false, "also decode every chunk")
	cmd.Flags().BoolVar(&listsTrains, "sound-trains", false, "read every key, and print the trains in which all can be read")
	return cmd
}

func writeTrainList(out io.Writer, trains []uint64) error {
	text := []byte("train_id\n")
	for _, train := range trains {
		text = fmt.Appendln(text, train)
	}
	_, err := out.Write(text)
	return err
}
