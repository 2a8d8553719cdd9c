package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
	"runfs/internal/work"
	"runfs/layout"
)

const passInterval = 200 * time.Millisecond

// showPasses draws the progress of the tree's longest pass on a terminal, until stop is called.
func showPasses(cmd *cobra.Command, tree *layout.Tree, bar *terminal.Bar) (stop func()) {
	if !terminal.Is(cmd.ErrOrStderr()) {
		return func() {}
	}
	stopped := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		var before []work.Status
		for showing := false; ; {
			select {
			case <-stopped:
				bar.Clear()
				return
			case <-time.After(passInterval):
			}
			now := passesOf(cmd.Context(), tree)
			lasting := slices.DeleteFunc(slices.Clone(now), func(p work.Status) bool {
				return p.Total == 0 || !slices.ContainsFunc(before, func(old work.Status) bool { return old.Name == p.Name })
			})
			if len(lasting) > 0 {
				// One pass may wait for another, which then has the more to count.
				longest := slices.MaxFunc(lasting, func(a, b work.Status) int { return cmp.Compare(a.Total, b.Total) })
				bar.ShowPass(longest.Name, longest.Done, longest.Total)
			} else if showing {
				bar.Clear()
			}
			before, showing = now, len(lasting) > 0
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		watcher.Wait()
	})
}

// passesOf is empty if the tree cannot say.
func passesOf(ctx context.Context, tree *layout.Tree) []work.Status {
	var status struct{ Passes []work.Status }
	if node, err := tree.Resolve(ctx, ".runfs/status.json"); err == nil {
		_ = json.NewDecoder(node.Reader(ctx)).Decode(&status)
	}
	return status.Passes
}

// afterPasses is output to the terminal that shows passes. They stop showing before it writes.
type afterPasses struct {
	io.WriteCloser
	stopShowing func()
}

func (w afterPasses) Write(p []byte) (int, error) {
	w.stopShowing()
	return w.WriteCloser.Write(p)
}
