package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"runfs/internal/inputs"
	"runfs/internal/report/tables"
	"runfs/internal/store"
	"runfs/internal/view"
	"runfs/internal/work"
)

const (
	mergedRunsName = "@runs"
	// mostProbed bounds the folders that are listed to tell a proposal from any folder with a raw/.
	mostProbed = 50
)

// mergedRuns is a proposal's @runs. It reports false for a folder that is no proposal.
func (s *Snapshot) mergedRuns() (place Place, isProposal bool) {
	for _, name := range []string{"raw", "red", "proc"} {
		for _, m := range s.children[name].members {
			if !m.isFolder {
				continue
			}
			m.origin += "/" + name
			place = place.with(m)
			if name != "proc" && !s.isProposal.Load() && holdsRuns(m.location) {
				s.isProposal.Store(true)
			}
		}
	}
	return place, s.isProposal.Load()
}

func holdsRuns(folder store.Location) bool {
	entries, _ := folder.List()
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry store.Entry) bool { return !entry.IsDir })
	return slices.ContainsFunc(entries[:min(len(entries), mostProbed)], func(entry store.Entry) bool {
		inside, _ := folder.Child(entry.Name).List()
		return readerOfFolder(inside) != nil
	})
}

// View is all of the snapshot's Run.
func (s *Snapshot) View() view.View { return s.view }

// eachRun is tables.EachRun for a folder. It opens every place in it, as nothing else tells which are runs.
func (c *Catalog) eachRun(ctx context.Context, folder *Snapshot, visit func(tables.Run) error) error {
	listing, err := folder.Root.List(ctx)
	if err != nil {
		return err
	}
	for i := range listing.Len() {
		name := listing.At(i).Name
		place, ok := folder.Child(name)
		if !ok {
			continue
		}
		at := path.Join(folder.watch.path, name)
		s, err := c.Enter(at, place)
		switch {
		case errors.Is(err, errOtherFormat), err == nil && s.Run == nil:
			// It may yet become a run. Nothing of it is shown, so it takes no rights.
			var version work.ID
			if s != nil {
				version = s.ID
			}
			inputs.NoteRun(ctx, folder.surveys[0].location, nil, time.Time{}, version, c.versionOf(at, place))
			continue
		case err != nil:
			err = visit(tables.Run{Name: name, Err: err})
			c.noteRun(ctx, at, place, nil)
		default:
			err = visit(tables.Run{Name: name, View: s.view})
			c.noteRun(ctx, at, place, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteRun makes what is being looked up follow a run, and need the rights to all that has been
// read of it. s is nil for one that cannot be entered.
func (c *Catalog) noteRun(ctx context.Context, at string, place Place, s *Snapshot) {
	var files []store.Location
	for _, m := range place.members[1:] {
		files = append(files, m.location)
	}
	version, modTime := work.ID{}, place.ModTime()
	if s != nil {
		version, modTime = s.ID, s.Root.ModTime
		for _, opened := range slices.Concat(s.files...) {
			if !errors.Is(opened.err, fs.ErrNotExist) {
				files = append(files, opened.location)
			}
			if opened.file != nil {
				for _, linked := range opened.file.Linked() {
					files = append(files, linked.Location)
				}
			}
		}
	}
	inputs.NoteRun(ctx, place.members[0].location, files, modTime, version, c.versionOf(at, place))
}

func (c *Catalog) versionOf(at string, place Place) func() work.ID {
	return func() work.ID {
		if s, err := c.Enter(at, place); err == nil {
			return s.ID
		}
		return work.ID{}
	}
}
