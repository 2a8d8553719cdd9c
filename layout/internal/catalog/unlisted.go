package catalog

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"runfs/internal/backend"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/store"
	"runfs/internal/work"
)

// bySignature is the place of a file that is HDF5 whatever its ending. If that cannot be
// told, it is a place too, and entering it gives the cause.
func (s *Snapshot) bySignature(name string) (place Place, ok bool) {
	if known, ok := s.signed.Load(name); ok {
		return known.(Place), true
	}
	sure := true
	for _, surveyed := range s.surveys {
		if _, found := slices.BinarySearch(surveyed.others, name); !found || surveyed.kind != otherFolder {
			continue
		}
		location := surveyed.location.Child(name)
		file, err := s.watch.catalog.opener.Open(location)
		if errors.Is(err, backend.ErrUnknown) || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		m := member{location: location, origin: surveyed.origin}
		sure = sure && err == nil
		if err == nil {
			m.modTime = file.Identify().Info.ModTime
		}
		place, ok = place.with(m), true
	}
	if ok && sure {
		s.signed.Store(name, place)
	}
	return place, ok
}

// wasPlainFolder is true of a run that has neither raw nor corrected files. Paths
// that go through it as through any other folder, to its files and subfolders, stay valid.
func wasPlainFolder(entries []store.Entry) bool {
	return !slices.ContainsFunc(entries, func(e store.Entry) bool {
		return !e.IsDir && (strings.HasPrefix(e.Name, "RAW-") || strings.HasPrefix(e.Name, "CORR-")) && readerOfName(e.Name) != nil
	})
}

// keepFolderNames lets such a run's files and subfolders open by name, unless the run has that name itself.
func (s *Snapshot) keepFolderNames() {
	if !slices.ContainsFunc(s.surveys, func(surveyed survey) bool { return len(surveyed.entries) > 0 }) {
		return
	}
	s.findChildren()
	for name, place := range s.children {
		if !place.members[0].isFolder {
			continue
		}
		if _, err := s.Root.Lookup(context.Background(), name); !errors.Is(err, fault.ErrNotFound) {
			delete(s.children, name)
		}
	}
	if s.surveys[0].listsFolders {
		s.listFolders()
	}
}

// listFolders adds the subfolders to a run's listing.
func (s *Snapshot) listFolders() {
	listOwn := s.Root.List
	s.Root.List = func(ctx context.Context) (names.Listing, error) {
		own, err := listOwn(ctx)
		entries, _ := own.(names.Entries)
		for _, name := range slices.Sorted(maps.Keys(s.children)) {
			if s.children[name].members[0].isFolder {
				entries = append(entries, names.Entry{Name: name, Kind: names.Folder})
			}
		}
		return entries, err
	}
}

// filesBeside is the data files of a run's folder that the run is not made of.
func (c *Catalog) filesBeside(s *Snapshot, surveyed survey, lost []run.LostFile) (beside []run.FileBeside) {
	names := slices.Clone(surveyed.others)
	for _, file := range lost {
		names = append(names, file.Name)
	}
	for _, name := range names {
		location := surveyed.location.Child(name)
		beside = append(beside, run.FileBeside{Location: location, Open: func() (datafile.File, error) {
			file, err := c.opener.Open(location)
			if err != nil {
				return nil, err
			}
			if err := file.Held(); err != nil && time.Since(file.Identify().Info.ModTime).Abs() < stillWritten {
				return nil, fault.New(fault.ErrDamaged, "%w", err)
			}
			// One handle for each version keeps this from growing with every lookup.
			id, info := file.ID(), file.Identify().Info
			if info.IsDir { // each handle on a dataset has an ID of its own
				id = work.ID{}.With(location.String()).WithNumber(info.Version)
			}
			kept, _ := s.beside.LoadOrStore(id, file)
			return kept.(datafile.File), nil
		}})
	}
	return beside
}
