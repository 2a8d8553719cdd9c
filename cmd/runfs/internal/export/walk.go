package export

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runfs/layout"
)

// sink gets what is to be written, parents first. Its paths are relative; the top is ".".
type sink interface {
	folder(to string, node *layout.Node) error
	file(to string, node *layout.Node) error
	symlink(to, target string) error
}

// walker decides what an export holds. It keeps nothing for each file, as there may be millions.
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
		if watched, err := w.guard.watch(p.Node); err != nil {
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
	return w.guard.check(p.watched.Path())
}

func (w *walker) contents(p place) error {
	switch p.Role() {
	case layout.RoleRun:
		return w.run(p)
	case layout.RoleKey, layout.RoleDataset:
		return w.values(p)
	case layout.RoleSource:
		return w.group(p, "@info.json", "@run_values.json")
	case layout.RoleGroup:
		return w.group(p, "@info.json")
	default:
		return w.other(p)
	}
}

// link never copies a symlink's text, which comes from a file and may lead anywhere.
func (w *walker) link(p place) error {
	target, err := w.tree.Follow(p.Path())
	switch {
	case leadsNowhere(err):
		w.notes.add("left out, as links that lead nowhere", p.Path(), allExamples)
		return nil
	case err != nil:
		return at(p.Path(), err)
	}
	if _, seen := w.placed[target.Identity()]; !seen && holds(target.Path(), w.top.Path()) {
		w.notes.add("left out, as links to a folder around what is exported", p.Path(), allExamples)
		return nil
	}
	return w.visit(place{Node: target, to: p.to})
}

func leadsNowhere(err error) bool {
	return errors.Is(err, layout.ErrNotFound) || errors.Is(err, layout.ErrNotFolder) || errors.Is(err, layout.ErrLoop)
}

// holds reports whether inner is outer or lies in it. Both are clean.
func holds(outer, inner string) bool {
	return outer == "" || strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
}

func (w *walker) child(p place, name string) (place, error) {
	if !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return p, at(p.Path(), fmt.Errorf("%q is not a file name", name))
	}
	from := path.Join(p.Path(), name)
	node, err := w.tree.Resolve(from)
	if err != nil {
		return p, at(from, err)
	}
	return place{node, path.Join(p.to, name), p.watched}, nil
}

// take exports those of the names that the folder has.
func (w *walker) take(p place, names ...string) error {
	for _, name := range names {
		if w.excludes(path.Join(p.to, name)) {
			continue
		}
		child, err := w.child(p, name)
		if errors.Is(err, layout.ErrNotFound) {
			continue
		}
		if err == nil {
			err = w.visit(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeListed exports a name from the folder's listing, which must not go missing unsaid.
func (w *walker) takeListed(p place, name string) error {
	if w.excludes(path.Join(p.to, name)) {
		return nil
	}
	child, err := w.child(p, name)
	if err != nil {
		return err
	}
	return w.visit(child)
}

// excludes tries each pattern on a path in the export, and on its last name.
func (e *Export) excludes(to string) bool {
	return slices.ContainsFunc(e.opts.Exclude, func(pattern string) bool {
		whole, _ := path.Match(pattern, to) // Prepare has checked the patterns.
		last, _ := path.Match(pattern, path.Base(to))
		return whole || last
	})
}

func eachEntry(p place, visit func(layout.Entry) error) error {
	listing, err := p.List()
	if err != nil {
		return at(p.Path(), err)
	}
	for i := range listing.Len() {
		if err := visit(listing.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) run(p place) error {
	if problems, err := w.child(p, "problems.txt"); err == nil && problems.Size() > 0 {
		w.notes.add("a run has problems; see", problems.to, fewExamples)
	}
	return w.take(p, "info.json", "info.txt", "problems.txt", w.array("train_ids"), w.array("timestamps"), "sources")
}

// group exports the data's own names, and of those that runfs adds only the companions.
func (w *walker) group(p place, companions ...string) error {
	if err := w.take(p, companions...); err != nil {
		return err
	}
	return eachEntry(p, func(entry layout.Entry) error {
		if strings.HasPrefix(entry.Name, "@") {
			return nil
		}
		return w.takeListed(p, entry.Name)
	})
}
