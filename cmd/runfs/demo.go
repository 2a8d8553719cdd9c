package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/listing"
	"runfs/cmd/runfs/internal/terminal"
	"runfs/fs"
	"runfs/layout"
	"runfs/testdata/demo"
)

// demoCommands run in the root of the demo's mount.
const demoCommands = `  cat README.txt
  cat aliases/frames/@help
  ls aliases/xgm/ aliases/xgm/trains
  getfattr -n user.units aliases/xgm/
  head -5 aliases/pulse-energy/data.csv
  cat aliases/motor/stats/summary.json changed.csv
  cat aliases/frames/@index=0:10/@roi=16:48,16:48/info.json
  python3 -c "import numpy as np; print(np.load('aliases/xgm/trains/10003.npy').shape)"
  xdg-open detectors/MID_DET_AGIPD1M-1-corr/image.data/@masked/stats/preview.png
  ls more/
  xdg-open more/pump-probe/aliases/diode/@over=xgm@unfold/@where=pulses+sase1+pumped0,1/@by=delay,-1:4:0.125/stats/mean.png
`

// demoHalfRefresh is for the tree, and again for the kernel. An edit in --inputs then shows as soon as in a mount.
const demoHalfRefresh = time.Second

func newDemoCommand() *cobra.Command {
	var serve bool
	var flags treeFlags
	var listening listenFlags
	cmd := &cobra.Command{
		Use:   "demo [MOUNTPOINT]",
		Short: "Mount a small built-in run, to look around",
		Long: `Demo mounts a small synthetic run that is built into runfs, at MOUNTPOINT or in a
temporary folder, and prints a few commands to try. Ctrl-C unmounts it. Its folder
more/ has four further runs and a simulation, for the manual's examples. Where FUSE
is missing, it says what to install and shows the tree without a mount.

With --serve it needs no FUSE, and shows the run to a browser as 'runfs serve' does.`,
		Example: `  runfs demo
  runfs demo ~/demo
  runfs demo --serve`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case serve:
				return cmp.Or(wantArgs(0, 0, "no MOUNTPOINT with --serve")(cmd, args), listening.check())
			case cmd.Flags().NFlag() > min(1, len(flags.inputs)) && !cmd.Flags().Changed("serve"):
				return errors.New("these flags need --serve")
			}
			return wantArgs(0, 1, "at most one MOUNTPOINT")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.confined = serve // for links in --inputs
			flags.refresh = demoHalfRefresh
			tree, err := layout.OpenFS(demo.Run, "r0042", flags.options())
			if err != nil {
				return err
			}
			if serve {
				return listening.serve(cmd, tree, "r0042", &service{log: slog.Default(), level: slog.LevelDebug})
			}
			err = mountDemo(cmd.OutOrStdout(), tree, args)
			if errors.Is(err, fs.ErrUnavailable) {
				return showDemo(cmd.OutOrStdout(), tree, errors.Unwrap(err))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "serve it over HTTP instead, with no FUSE")
	listening.register(cmd)
	flags.registerInputs(cmd)
	return cmd
}

func mountDemo(out io.Writer, tree *layout.Tree, args []string) error {
	stop := stopSignals()
	if len(args) == 0 {
		folder, err := os.MkdirTemp("", "runfs-demo-")
		if err != nil {
			return err
		}
		defer os.Remove(folder)
		args = []string{folder}
	}
	server, mountpoint, err := mountTree(tree, args[0], fs.Options{Timeout: demoHalfRefresh})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Mounted at %s\n\nTry these in another terminal:\n\n  cd %s\n%s\nCtrl-C unmounts.\n",
		terminal.Escape(mountpoint), terminal.Escape(shellWord(mountpoint)), demoCommands)
	return serveUntil(stop, server, &service{})
}

func showDemo(out io.Writer, tree *layout.Tree, cause error) error {
	fmt.Fprintf(out, `%s.
To mount, install FUSE 3: 'apt install fuse3' or 'dnf install fuse3'.
Without it, 'runfs demo --serve' shows the run in a browser, and 'runfs serve',
'runfs ls', 'runfs cat' and 'runfs export' read your own data.

This is the tree of the demo run:

`, terminal.Escape(cause.Error()))
	if err := listing.Outline(context.Background(), out, tree, "sources/SA1_XTD2_XGM/DOOCS/MAIN:output/data.intensityTD/trains"); err != nil {
		return err
	}
	fmt.Fprint(out, "\nAnd this is its info.txt:\n\n")
	return copyFile(context.Background(), out, tree, "info.txt")
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " !\"#$&'()*;<>?[\\]`{|}") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
