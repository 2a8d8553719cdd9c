package main

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"runfs/fs"
	"runfs/layout"
)

// daemonFlags are the flags of the commands that go on showing a SOURCE.
type daemonFlags struct {
	treeFlags
	refreshInAll interval
	logLevel     logLevel
	logFile      string
	metricsFile  string

	service service
}

func (f *daemonFlags) register(cmd *cobra.Command) {
	f.treeFlags.register(cmd)
	f.registerListing(cmd, "list each value once, in this `form`")
	f.refreshInAll = interval(2 * time.Second)
	flags := cmd.Flags()
	flags.Var(&f.refreshInAll, "refresh", "how soon new runs, files and trains show, such as 500ms or 1m")
	flags.Var(&f.logLevel, "log-level", "the least that is logged: debug, info, warn or error")
	flags.StringVar(&f.logFile, "log-file", "", "append the log to this `file` instead of standard error")
	flags.StringVar(&f.metricsFile, "metrics-file", "", "keep the counters in this `file`, named NAME.prom, for Prometheus's node exporter")
}

// mountFlags are the flags of the commands that mount a SOURCE.
type mountFlags struct {
	daemonFlags
	directIO choice
}

func (f *mountFlags) register(cmd *cobra.Command) {
	f.daemonFlags.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.shared, "allow-other", false, "let other users read what they could read in the SOURCEs")
	flags.VarPF(&f.directIO, "direct-io", "", "bypass the page cache for all files, or with =false for none; by default, for large reads of large arrays").NoOptDefVal = "true"
}

// open starts the log, and returns the tree of sources.
func (f *daemonFlags) open(sources []string) (tree *layout.Tree, err error) {
	var out io.Writer = os.Stderr
	if f.logFile != "" {
		if f.service.file, err = newLogFile(f.logFile); err != nil {
			return nil, err
		}
		out = f.service.file
	}
	f.log = slog.New(slog.NewTextHandler(secretFilter{out, sources}, &slog.HandlerOptions{Level: f.logLevel.Level}))
	f.service.log, f.service.sources = f.log, sources
	f.refresh, f.waits = f.halfRefresh(), true
	addSpareThreads()
	if tree, err = f.treeFlags.open(sources); err != nil || f.metricsFile == "" {
		return tree, err
	}
	if f.service.metrics, err = newMetricsFile(f.metricsFile, tree); err != nil {
		tree.Close()
		return nil, err
	}
	return tree, nil
}

// addSpareThreads lets replies go out while every core is decoding. Go's scheduler
// would make each wait for a decoder's time slice to end; the kernel's does not.
func addSpareThreads() {
	const spare = 4
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spare)
	}
}

// halfRefresh is how old the tree's view may be, and also the kernel's view of the tree.
func (f *daemonFlags) halfRefresh() time.Duration { return max(time.Duration(f.refreshInAll)/2, 1) }

func (f *mountFlags) mountOptions() fs.Options {
	return fs.Options{
		Timeout: f.halfRefresh(), AllowOther: f.shared, Log: f.log,
		DirectIO: f.directIO.yes, PageCache: f.directIO.no,
	}
}

// mountTree mounts at path. If it fails, it removes the folder that it made.
func mountTree(tree *layout.Tree, path string, opts fs.Options) (server *fs.Server, mountpoint string, err error) {
	mountpoint, created, err := fs.PrepareMountpoint(path, tree.LocalPaths())
	if err != nil {
		return nil, "", err
	}
	if server, err = fs.Mount(tree, mountpoint, opts); err != nil && created {
		os.Remove(mountpoint)
	}
	return server, mountpoint, err
}

// secretFilter is the last guard of a log, which writes whole lines.
type secretFilter struct {
	out     io.Writer
	sources []string
}

func (s secretFilter) Write(line []byte) (int, error) {
	_, err := io.WriteString(s.out, hideSecrets(string(line), s.sources))
	return len(line), err
}

type logLevel struct{ slog.Level }

func (*logLevel) Type() string { return "level" }

func (l *logLevel) Set(text string) error {
	if l.UnmarshalText([]byte(text)) != nil {
		return errors.New("want debug, info, warn or error")
	}
	return nil
}

// choice is a flag that is yes, no, or left to runfs.
type choice struct{ yes, no bool }

func (*choice) Type() string     { return "bool" }
func (*choice) IsBoolFlag() bool { return true }
func (c *choice) String() string { return strconv.FormatBool(c.yes) }

func (c *choice) Set(text string) error {
	yes, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("want true or false")
	}
	*c = choice{yes, !yes}
	return nil
}

// interval is a duration that is more than zero.
type interval time.Duration

func (*interval) Type() string     { return "duration" }
func (i *interval) String() string { return time.Duration(*i).String() }

func (i *interval) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("want a positive duration such as 500ms or 1m")
	}
	*i = interval(d)
	return nil
}
