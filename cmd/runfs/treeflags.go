package main

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/bytesize"
	"runfs/internal/budget"
	"runfs/internal/heap"
	"runfs/layout"
)

// treeFlags are the flags of every command that reads a SOURCE.
type treeFlags struct {
	cacheSize     bytesize.Size
	aliases       string
	inputs        []string
	allowPaths    []string
	noSignRequest bool
	noIndex       bool

	// Set by the commands that mount, serve or export.
	waits    bool // for writers, since it will look again
	refresh  time.Duration
	format   formatFlag
	portable bool
	shared   bool
	confined bool
	opened   func(path string)
	log      *slog.Logger
}

func (f *treeFlags) register(cmd *cobra.Command) {
	f.cacheSize = budget.DefaultCacheSize
	flags := cmd.Flags()
	flags.Var(&f.cacheSize, "cache-size", "memory for indexes and decoded data, such as 512MiB or 2G")
	flags.StringVar(&f.aliases, "aliases", "", "a YAML `file` of short names for sources and keys")
	f.registerInputs(cmd)
	flags.StringArrayVar(&f.allowPaths, "allow-path", nil, "a `folder` outside the SOURCEs that links may lead into; repeatable")
	flags.BoolVar(&f.noIndex, "no-index", false, "neither read nor write the index cache in $XDG_CACHE_HOME/runfs")
	flags.BoolVar(&f.noSignRequest, "no-sign-request", false, "read S3 without credentials")
}

func (f *treeFlags) registerInputs(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.inputs, "inputs", nil, "a `folder` of geometries, lists and views; repeatable")
}

// open returns the tree of sources, which the caller closes.
func (f *treeFlags) open(sources []string) (*layout.Tree, error) {
	limitMemory(int64(f.cacheSize))
	return layout.Open(sources, f.options())
}

func (f *treeFlags) options() layout.Options {
	log := f.log
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	return layout.Options{
		CacheSize:     int64(f.cacheSize),
		Refresh:       f.refresh,
		Aliases:       f.aliases,
		Inputs:        f.inputs,
		AllowPaths:    f.allowPaths,
		Shared:        f.shared,
		Confined:      f.confined,
		NoWait:        !f.waits,
		Opened:        f.opened,
		NoSignRequest: f.noSignRequest,
		IndexCache:    f.indexCache(),
		Format:        f.format.String(),
		Portable:      f.portable,
		Log:           log,
		Version:       versionName(),
	}
}

func (f *treeFlags) indexCache() string {
	folder, err := os.UserCacheDir()
	if err != nil || f.noIndex {
		return ""
	}
	return filepath.Join(folder, "runfs")
}

// limitMemory keeps the heap near the cache's size; left alone, it would grow to twice that.
func limitMemory(cacheSize int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		heap.Limit(budget.For(cacheSize).Heap)
	}
	if os.Getenv("GOGC") == "" {
		postponeFirstCollection()
	}
}

// postponeFirstCollection waits for 32 MiB of heap, not 4. Nearly all that opening
// a run allocates is kept, so the first collections took a fifth of its time for nothing.
func postponeFirstCollection() {
	const usual, atFirst = 100, 800
	debug.SetGCPercent(atFirst)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
