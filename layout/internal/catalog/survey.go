package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"runfs/internal/backend"
	"runfs/internal/fault"
	"runfs/internal/filepattern"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/store"
)

type kind int

const (
	otherFolder kind = iota
	runFolder
	series
	singleFile
)

// survey is what listing and stat tell of a member.
type survey struct {
	member
	kind    kind
	reader  *run.Reader   // of a run folder or a series
	entries []store.Entry // the subfolders and HDF5 files that open by their names
	files   []listedFile
	// others is the names, sorted, of the other files that may be shown: in a run's folder the HDF5
	// files that are no part of it, and elsewhere those that do not end like HDF5 files.
	others []string
}

// listedFile is a file as stat saw it.
type listedFile struct {
	location store.Location
	info     store.Info
	err      error
}

func (c *Catalog) survey(m member) (survey, error) {
	s := survey{member: m}
	if !m.isFolder && m.pattern == nil {
		return surveyFile(m)
	}
	entries, err := c.listWithParts(m.location, c.isTrustedLink)
	switch {
	case err != nil:
		return s, err
	case m.pattern != nil:
		s.kind, s.reader, entries = series, seriesReader(), seriesEntries(entries, *m.pattern)
	case backend.IsDataset(m.location, entries):
		return surveyFile(m)
	case readerOfFolder(entries) != nil:
		s.kind, s.reader = runFolder, readerOfFolder(entries)
		s.others = fileNames(entries, func(name string) bool { return backend.IsFileName(name) && !s.reader.Includes(name) })
		if wasPlainFolder(entries) {
			s.entries = placesAmong(entries)
		} else if m.listsFolders {
			s.entries = slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return !e.IsDir })
		}
		entries = slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return e.IsDir || !s.reader.Includes(e.Name) })
	default:
		s.entries, s.others = placesAmong(entries), fileNames(entries, func(name string) bool { return !backend.IsFileName(name) })
		return s, nil
	}
	s.files = make([]listedFile, len(entries))
	return s, parallel.Each(context.Background(), len(entries), func(i int) error {
		s.files[i] = statData(m.location, entries[i])
		return nil
	})
}

func surveyFile(m member) (survey, error) {
	info, err := backend.Stat(m.location)
	return survey{member: m, kind: singleFile, files: []listedFile{{location: m.location, info: info}}}, err
}

func placesAmong(entries []store.Entry) []store.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return !e.IsDir && !backend.IsFileName(e.Name) })
}

func fileNames(entries []store.Entry, keep func(name string) bool) (names []string) {
	for _, entry := range entries {
		if !entry.IsDir && keep(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

func statEntry(folder store.Location, entry store.Entry) listedFile {
	seen := listedFile{location: folder.Child(entry.Name)}
	if entry.Info != nil {
		seen.info = *entry.Info
	} else {
		seen.info, seen.err = seen.location.Stat()
	}
	return seen
}

// statData is statEntry for a file, or a folder that counts as one.
func statData(folder store.Location, entry store.Entry) listedFile {
	if entry.Info != nil && !entry.IsDir {
		return statEntry(folder, entry)
	}
	seen := listedFile{location: folder.Child(entry.Name)}
	seen.info, seen.err = backend.Stat(seen.location)
	return seen
}

// seriesEntries is the files that match a pattern, by iteration.
func seriesEntries(entries []store.Entry, pattern filepattern.Pattern) []store.Entry {
	matching := slices.DeleteFunc(slices.Clone(entries), func(entry store.Entry) bool {
		_, matches := pattern.Match(entry.Name)
		return !matches || !backend.CountsAsFile(entry)
	})
	slices.SortStableFunc(matching, func(a, b store.Entry) int {
		first, _ := pattern.Match(a.Name)
		second, _ := pattern.Match(b.Name)
		return cmp.Compare(first, second)
	})
	return matching
}

// surveyAll surveys the members that count. Runs are merged with runs and folders with folders,
// and a run wins over a folder, which may be a run that has no file yet.
func (c *Catalog) surveyAll(place Place) ([]survey, error) {
	surveys := make([]survey, len(place.members))
	err := parallel.Each(context.Background(), len(surveys), func(i int) (err error) {
		surveys[i], err = c.survey(place.members[i])
		return err
	})
	// Going on without a member would let the next one's sources stand in for its own.
	if err != nil {
		return nil, notFoundIfGone(err)
	}
	isFolder := func(s survey) bool { return s.kind == otherFolder }
	if runs := slices.DeleteFunc(slices.Clone(surveys), isFolder); len(runs) > 0 {
		return runs, nil
	}
	return surveys, nil
}

func notFoundIfGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.ErrNotFound, "%w", err)
	}
	return err
}
