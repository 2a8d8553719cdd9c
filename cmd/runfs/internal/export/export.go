// Package export copies a file or a view out of a tree, with no mount. It copies all that
// folders list, so the tree should be under @format. The copy is made under another name,
// and appears at its destination only when it is whole.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"time"

	"runfs/internal/format"
	"runfs/internal/parallel"
	"runfs/internal/store"
	"runfs/layout"
)

// stallPatience is how long an interrupted export waits for its reads.
const stallPatience = time.Second

// Options may be left zero.
type Options struct {
	Format   *format.Format // the one that the user asked for, if any
	Force    bool           // replace what has the same name at the destination
	Exclude  []string       // patterns of path.Match, for names or for paths in the export
	Jobs     int            // reads at a time
	Progress layout.Progress
	Opened   *Opened // what the tree reports to; if nil, only the umask limits permissions
}

// Export is a checked plan, for which nothing has been written yet.
type Export struct {
	tree  *layout.Tree
	top   *layout.Node
	dest  destination
	opts  Options
	guard *guard

	names      []string // what the export adds to dest.folder
	totalBytes int64
	notes      notes
}

// Prepare walks what is at a path of the tree, to find its size, and checks the destination.
func Prepare(ctx context.Context, tree *layout.Tree, treePath, dest string, opts Options) (*Export, error) {
	top, err := findTop(ctx, tree, treePath, dest, opts.Format)
	if err != nil {
		return nil, err
	}
	for _, pattern := range opts.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--exclude %s: %w", pattern, err)
		}
	}
	opts.Opened = cmp.Or(opts.Opened, &Opened{})
	if opts.Jobs < 1 {
		opts.Jobs = min(max(runtime.GOMAXPROCS(0), 4), 16)
	}
	e := &Export{tree: tree, top: top, opts: opts, guard: newGuard(tree)}
	if e.dest, err = findDestination(dest, top, tree.LocalPaths()); err != nil {
		return nil, err
	}
	if err := e.checkEnding(); err != nil {
		return nil, err
	}
	// A new name is checked before the walk, which may take long, and the others during it.
	if e.dest.name != "" {
		if err := e.claim(e.dest.name, top.Kind()); err != nil {
			return nil, err
		}
	}
	if err := e.walk(ctx, survey{e}, &e.notes); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Export) claim(name string, kind layout.Kind) error {
	e.names = append(e.names, name)
	return e.dest.check(name, kind, e.opts.Force)
}

// survey is the sink of the first walk.
type survey struct{ *Export }

func (s survey) add(to string, kind layout.Kind) error {
	if s.dest.name != "" || to == "." || strings.Contains(to, "/") {
		return nil
	}
	return s.claim(to, kind)
}

func (s survey) folder(to string, _ *layout.Node) error { return s.add(to, layout.Folder) }
func (s survey) symlink(to, _ string) error             { return s.add(to, layout.Symlink) }

func (s survey) file(to string, node *layout.Node) error {
	s.totalBytes += node.Size()
	return s.add(to, layout.File)
}

// Run writes the export. If it fails, or ctx ends, the destination is as it was. The
// warnings name all that was left out, or written otherwise than was asked.
func (e *Export) Run(ctx context.Context) (warnings []string, err error) {
	stage, err := newStage(e.dest)
	if err != nil {
		return nil, err
	}
	defer func() {
		if ctx.Err() != nil && err != nil {
			err = errors.New("interrupted; nothing was exported")
		}
		err = both(err, stage.remove())
	}()
	defer store.Hold()()
	w := newWriter(ctx, stage, e)
	if err := unlessStalled(ctx, w.writeAll); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := stage.publish(e.names, e.opts.Force); err != nil {
		return nil, err
	}
	if e.dest.name == "" {
		w.labelExisting(e.top)
		e.noteLeftovers()
	}
	return e.notes.lines(), nil
}

// unlessStalled abandons work that does not end with ctx, as a read from tape or from a silent server would not.
func unlessStalled(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer parallel.Recover(&err)
		err = work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(stallPatience):
		return ctx.Err()
	}
}

// both is errors.Join on one line.
func both(first, second error) error {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return fmt.Errorf("%w; %w", first, second)
}
