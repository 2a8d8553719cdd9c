package layout

import (
	"context"
	"slices"
	"strings"
	"sync"

	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/h5"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/selector"
	"runfs/internal/store"
	"runfs/internal/view"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
	"runfs/layout/internal/tree"
)

// Progress is told how many of the sources' bytes have been dealt with.
type Progress func(doneBytes, totalBytes int64)

// Check reports the lines of problems.txt of every run in the tree, and what cannot be opened
// in plain files. With data it also decodes every chunk, so that a tree in which a read fails for
// damage never passes. progress may be nil. Neither function is called concurrently.
func (t *Tree) Check(ctx context.Context, data bool, progress Progress, problem func(line string)) (err error) {
	defer parallel.Recover(&err)
	c := &checker{tree: t, data: data, progress: progress, problem: problem}
	return c.checkAll(ctx)
}

func (c *checker) checkAll(ctx context.Context) error {
	t := c.tree
	c.covered = map[string]bool{}
	var leaves []catalog.Leaf
	err := t.catalog.Walk(ctx, t.root, func(leaf catalog.Leaf) error {
		leaves = append(leaves, leaf)
		c.total += sizeOf(leaf)
		for _, file := range leaf.Files {
			c.covered[file.Location.String()] = true
		}
		return nil
	})
	for i := 0; i < len(leaves) && err == nil; i++ {
		after := c.done + sizeOf(leaves[i])
		c.limit = after
		err = c.check(t.context(ctx), leaves[i])
		c.advance(after - c.done)
	}
	return err
}

func sizeOf(leaf catalog.Leaf) (size int64) {
	for _, file := range leaf.Files {
		size += file.Size
	}
	return size
}

type checker struct {
	tree     *Tree
	data     bool
	progress Progress
	problem  func(line string)
	covered  map[string]bool // the locations of all the files

	listsTrains     bool
	trains, unsound []uint64 // of all the runs

	mu                 sync.Mutex
	done, limit, total int64
}

func (c *checker) advance(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.done = min(c.done+bytes, c.limit)
	if c.progress != nil {
		c.progress(c.done, c.total)
	}
}

func (c *checker) report(err error) { c.problem(names.Printable(err.Error())) }

func (c *checker) check(ctx context.Context, leaf catalog.Leaf) error {
	if leaf.Err != nil {
		c.report(leaf.Err)
		return nil
	}
	snapshot, err := c.tree.catalog.Enter(leaf.Path, leaf.Place)
	switch {
	case err != nil:
		c.report(err)
	case snapshot.Plain != nil:
		_, err := c.verify(ctx, []datafile.File{snapshot.Plain})
		return err
	case snapshot.Run != nil:
		lines, err := problemLines(ctx, snapshot.Root)
		if err != nil {
			return err
		}
		if len(lines) == 0 {
			lines = snapshot.Run.Failures(ctx)
		}
		for _, line := range lines {
			c.problem(line)
		}
		return c.checkValues(ctx, leaf, snapshot.View())
	}
	return ctx.Err()
}

func (c *checker) checkValues(ctx context.Context, leaf catalog.Leaf, v view.View) error {
	if c.listsTrains {
		c.trains = append(c.trains, v.Run.Trains...)
		return c.checkTrains(ctx, leaf, v, func(*run.Source) bool { return true })
	}
	if !c.data {
		return ctx.Err()
	}
	damaged, err := c.verify(ctx, c.filesOf(v.Run.Whole))
	if err != nil {
		return err
	}
	partial, err := selector.Apply(ctx, v, "@partial") // of lost files, problems.txt has told
	if err != nil {
		return err
	}
	return c.checkTrains(ctx, leaf, partial.View, func(source *run.Source) bool {
		return slices.ContainsFunc(source.Files, func(file datafile.File) bool { return damaged[file.ID()] })
	})
}

// filesOf is those that files/ shows. Of the ones that are lost, problems.txt has told.
func (c *checker) filesOf(r *run.Run) []datafile.File {
	files := slices.Clone(r.Files)
	for _, beside := range r.Beside {
		switch file, err := beside.Open(); {
		case err == nil:
			files = append(files, file)
		case !c.covered[beside.Location.String()]:
			c.report(err)
		}
	}
	return files
}

func problemLines(ctx context.Context, root *tree.Node) ([]string, error) {
	file, err := root.Lookup(ctx, "problems.txt")
	if err != nil {
		return nil, err
	}
	text := make([]byte, file.Content.Size())
	err = file.Content.Fill(ctx, text, 0)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), err
}

// verify works on several files at once, and reports in their order.
func (c *checker) verify(ctx context.Context, files []datafile.File) (damaged map[work.ID]bool, _ error) {
	found := make([][]error, len(files))
	err := parallel.Each(ctx, len(files), func(i int) error {
		problem := func(err error) { found[i] = append(found[i], err) }
		if dataset, ok := files[i].(*adios.File); ok {
			return dataset.Verify(ctx, c.advance, problem)
		}
		verifier := h5.Verifier{Data: c.data, Advance: c.advance, Problem: problem}
		verifier.Covered = func(location store.Location) bool { return c.covered[location.String()] }
		return verifier.Verify(ctx, files[i].(*h5.File))
	})
	damaged = map[work.ID]bool{}
	for i, faults := range found {
		for _, fault := range faults {
			c.report(fault)
			damaged[files[i].ID()] = true
		}
	}
	return damaged, err
}

// eachFile visits every file of the sources, in order, without opening it. A folder
// that cannot be listed is visited as a file that cannot be opened.
func (t *Tree) eachFile(ctx context.Context, visit func(name string, size int64, open func() (datafile.Watched, error)) error) error {
	return t.catalog.Walk(ctx, t.root, func(leaf catalog.Leaf) error {
		if leaf.Err != nil {
			return visit(leaf.Path, 0, func() (datafile.Watched, error) { return nil, leaf.Err })
		}
		for _, file := range leaf.Files {
			if err := visit(file.Path, file.Size, file.Open); err != nil {
				return err
			}
		}
		return nil
	})
}
