package catalog

import (
	"context"
	"maps"
	"slices"

	"runfs/internal/backend"
	"runfs/internal/filepattern"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/report/tables"
	"runfs/internal/store"
	"runfs/layout/internal/tree"
)

// OwnFolder is the name that runfs keeps for itself at the root.
const OwnFolder = ".runfs"

func (s *Snapshot) findChildren() {
	s.children = map[string]Place{}
	for _, surveyed := range s.surveys {
		for _, entry := range surveyed.entries {
			m := member{location: surveyed.location.Child(entry.Name), isFolder: entry.IsDir, origin: surveyed.origin}
			if entry.Info != nil {
				m.modTime = entry.Info.ModTime
			}
			s.children[entry.Name] = s.children[entry.Name].with(m)
		}
	}
	delete(s.children, OwnFolder)
}

func (c *Catalog) buildFolder(s *Snapshot) {
	s.findChildren()
	s.Root = &tree.Node{
		HoldsRuns: true, Known: tree.RunsKnown,
		Lookup: tree.RunsLookup(func(ctx context.Context, visit func(tables.Run) error) error { return c.eachRun(ctx, s, visit) }),
		List: func(context.Context) (names.Listing, error) {
			all := slices.AppendSeq(c.seriesIn(s.surveys), maps.Keys(s.children))
			if _, isProposal := s.mergedRuns(); isProposal {
				all = append(all, mergedRunsName)
			}
			slices.Sort(all)
			entries := names.Entries{}
			for _, name := range slices.Compact(all) {
				entries = append(entries, names.Entry{Name: name})
			}
			return entries, nil
		},
	}
	s.Root.ListIn = func(ctx context.Context, _ *format.Format) (names.Chosen, error) {
		listing, err := s.Root.List(ctx)
		entries := slices.DeleteFunc(listing.(names.Entries), func(entry names.Entry) bool {
			return entry.Name == mergedRunsName && s.children[entry.Name].members == nil // its runs are in raw/ and the others
		})
		return names.Chosen{Listing: withoutSeriesFiles(entries)}, err
	}
}

// withoutSeriesFiles drops the files that a folder also shows together, under their pattern.
func withoutSeriesFiles(entries names.Entries) names.Entries {
	for _, entry := range slices.Clone(entries) {
		if pattern, ok := filepattern.Parse(entry.Name); ok {
			entries = slices.DeleteFunc(entries, func(file names.Entry) bool { _, ok := pattern.Match(file.Name); return ok })
		}
	}
	return entries
}

// Child is the place of that name, in any spelling, if the snapshot is a folder that has one.
func (s *Snapshot) Child(name string) (Place, bool) {
	place, ok := s.child(name)
	if ok || s.children == nil || !names.MayStandForAnother(name) {
		return place, ok
	}
	if place, ok = s.child(names.WithColons(name)); ok {
		return place, true
	}
	var entries names.Entries
	for own := range s.children {
		entries = append(entries, names.Entry{Name: own})
	}
	if original, ok := names.Original(entries, name); ok {
		return s.child(original)
	}
	if series := names.Unescape(names.WithColons(name)); names.Portable(names.Entries{{Name: series}})[0].Name == name {
		return s.child(series)
	}
	return Place{}, false
}

// child also opens any pattern that matches files.
func (s *Snapshot) child(name string) (Place, bool) {
	place, ok := s.children[name]
	if ok || s.children == nil {
		return place, ok
	}
	if name == mergedRunsName {
		return s.mergedRuns()
	}
	if place, ok := s.joined(name); ok {
		return place, true
	}
	if place, ok := s.bySignature(name); ok {
		return place, true
	}
	pattern, isPattern := filepattern.Parse(name)
	if pattern.HasAnyEnding() {
		var err error
		pattern, err = pattern.WithEnding(surveyedNames(s.surveys))
		isPattern = err == nil
	}
	for _, surveyed := range s.surveys {
		matches := func(entry store.Entry) bool {
			_, ok := pattern.Match(entry.Name)
			return ok && backend.CountsAsFile(entry)
		}
		if isPattern && slices.ContainsFunc(surveyed.entries, matches) {
			place = place.with(member{location: surveyed.location, pattern: &pattern, origin: surveyed.origin, modTime: surveyed.modTime})
		}
	}
	return place, len(place.members) > 0
}
