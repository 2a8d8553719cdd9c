package export

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runfs/internal/names"
	"runfs/layout"
)

// sink gets what is to be written, parents first. Its paths are relative; the top is ".".
type sink interface {
	folder(to string, node *layout.Node) error
	file(to string, node *layout.Node) error
	symlink(to, target string) error
}

// walker visits all that a folder lists. It keeps nothing for each file, as there may be millions.
type walker struct {
	*Export
	ctx   context.Context
	sink  sink
	notes *notes

	placed map[string]string // where each folder went, by its Identity
	links  []place           // symlinks wait until it is known where their targets go
}

// place is a node of the tree and its path in the export.
type place struct {
	*layout.Node
	to      string
	watched *layout.Node // the folder, at or above it, that the guard watches
}

func (e *Export) walk(ctx context.Context, sink sink, notes *notes) error {
	w := &walker{Export: e, ctx: ctx, sink: sink, notes: notes, placed: map[string]string{}}
	if err := w.visit(place{Node: e.top, to: "."}); err != nil {
		return err
	}
	for i := 0; i < len(w.links); i++ {
		if err := w.link(w.links[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(p place) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	switch p.Kind() {
	case layout.File:
		return w.sink.file(p.to, p.Node)
	case layout.Symlink:
		w.links = append(w.links, p)
		return nil
	default:
		return w.folder(p)
	}
}

func (w *walker) folder(p place) error {
	// A second name for a folder becomes a symlink to the first.
	if first, seen := w.placed[p.Identity()]; seen {
		target, err := filepath.Rel(path.Dir(p.to), first)
		if err != nil {
			return err
		}
		return w.sink.symlink(p.to, target)
	}
	w.placed[p.Identity()] = p.to
	if p.watched == nil {
		if watched, err := w.guard.watch(w.ctx, p.Node); err != nil {
			return err
		} else if watched {
			p.watched = p.Node
		}
	}
	if err := w.sink.folder(p.to, p.Node); err != nil {
		return err
	}
	if err := w.contents(p); err != nil || p.watched == nil {
		return err
	}
	return w.guard.check(w.ctx, p.watched.Path())
}

func (w *walker) contents(p place) error {
	listing, err := p.List(w.ctx)
	if err != nil {
		return at(p.Path(), err)
	}
	chosen, _ := listing.(names.Chosen)
	if chosen.Note != "" {
		w.notes.add(chosen.Note, p.Path(), examplesFor(p, chosen))
	}
	if p.Role() == layout.RoleRun {
		if problems, err := w.child(p, "problems.txt"); err == nil && problems.Size() > 0 {
			w.notes.add("a run has problems; see", problems.to, fewExamples)
		}
	}
	for i := range listing.Len() {
		// A pattern such as data.* is meant for keys, and must not empty the others.
		name := listing.At(i).Name
		if name != chosen.Values && w.excludes(path.Join(p.to, name)) {
			continue
		}
		child, err := w.child(p, name)
		if err == nil {
			err = w.visit(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// examplesFor names every dataset that is left without values.
func examplesFor(p place, chosen names.Chosen) int {
	if p.Role() == layout.RoleDataset && chosen.Values == "" {
		return allExamples
	}
	return fewExamples
}

// link never copies a symlink's text, which comes from a file and may lead anywhere.
func (w *walker) link(p place) error {
	target, err := w.tree.FollowContext(w.ctx, p.Path())
	switch {
	case leadsNowhere(err):
		w.notes.add("left out, as links that lead nowhere", p.Path(), allExamples)
		return nil
	case err != nil:
		return at(p.Path(), err)
	}
	if _, seen := w.placed[target.Identity()]; !seen && w.isAroundTop(target) {
		w.notes.add("left out, as links to a folder around what is exported", p.Path(), allExamples)
		return nil
	}
	return w.visit(place{Node: target, to: p.to})
}

func leadsNowhere(err error) bool {
	return errors.Is(err, layout.ErrNotFound) || errors.Is(err, layout.ErrNotFolder) || errors.Is(err, layout.ErrLoop)
}

// isAroundTop compares identities, since one folder may have several paths.
func (w *walker) isAroundTop(folder *layout.Node) bool {
	for above := w.top.Path(); above != ""; {
		above = above[:max(strings.LastIndex(above, "/"), 0)]
		if node, err := w.tree.Resolve(w.ctx, above); err == nil && node.Identity() == folder.Identity() {
			return true
		}
	}
	return false
}

func (w *walker) child(p place, name string) (place, error) {
	if !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return p, at(p.Path(), fmt.Errorf("%q is not a file name", name))
	}
	from := path.Join(p.Path(), name)
	node, err := w.tree.Resolve(w.ctx, from)
	if err != nil {
		return p, at(from, err)
	}
	return place{node, path.Join(p.to, name), p.watched}, nil
}

// excludes tries each pattern on a path in the export, and on its last name.
func (e *Export) excludes(to string) bool {
	return slices.ContainsFunc(e.opts.Exclude, func(pattern string) bool {
		whole, _ := path.Match(pattern, to) // Prepare has checked the patterns.
		last, _ := path.Match(pattern, path.Base(to))
		return whole || last
	})
}
