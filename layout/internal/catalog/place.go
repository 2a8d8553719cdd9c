// Package catalog decides what a SOURCE is, and keeps a snapshot of it up to date.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"runfs/internal/backend"
	"runfs/internal/fault"
	"runfs/internal/filepattern"
	"runfs/internal/inputs"
	"runfs/internal/store"
)

// member is one SOURCE's share of a place.
type member struct {
	location store.Location // for a series, its folder
	pattern  *filepattern.Pattern
	isFolder bool
	origin   string
	modTime  time.Time // if a listing told it
	// listsFolders says that a run shows the subfolders of its folder too.
	listsFolders bool
	joinedAs     string // its name in the folder of a @join
}

// Place is what stands at one path of the tree, in the order of the SOURCEs.
type Place struct {
	members []member
	key     string   // differs if the members do
	join    *joining // may be nil
}

func (p Place) with(m member) Place {
	p.members = append(slices.Clip(p.members), m)
	p.key += fmt.Sprint(m.location, m.pattern, m.isFolder, "\x00")
	return p
}

// ModTime opens nothing.
func (p Place) ModTime() time.Time {
	m := p.members[0]
	if _, local := m.location.LocalPath(); local {
		if info, err := m.location.Stat(); err == nil {
			return info.ModTime
		}
	}
	return m.modTime
}

// LocalPaths is the local files and folders that the place is made of.
func (p Place) LocalPaths() []string {
	var paths []string
	for _, m := range p.members {
		if local, ok := m.location.LocalPath(); ok {
			paths = append(paths, local)
		}
	}
	return paths
}

// Locate checks SOURCE arguments, and returns the place that they make together.
func (c *Catalog) Locate(sources []string) (Place, error) {
	var place Place
	if len(sources) == 0 {
		return place, errors.New("no SOURCE was given")
	}
	for _, source := range sources {
		m, err := c.locate(source)
		if err == nil {
			c.admitAround(m)
			err = c.checkMember(m)
		}
		if err != nil {
			return place, err
		}
		place = place.with(m)
	}
	if len(sources) > 1 {
		return place, c.checkMerge(place)
	}
	return place, nil
}

// Embedded is the place at the root of fsys.
func (c *Catalog) Embedded(fsys fs.FS, name string) (Place, error) {
	location := c.store.Embedded(fsys, name)
	c.inputs = append(c.inputs, inputs.Folder{Location: location})
	info, err := location.Stat()
	return Place{}.with(member{location: location, isFolder: true, origin: name, modTime: info.ModTime, listsFolders: true}), err
}

func (c *Catalog) locate(source string) (member, error) {
	folder, name := store.Split(source)
	m := member{}
	var err error
	if pattern, ok := filepattern.Parse(name); ok && !existsLocally(source) {
		m.pattern = &pattern
		m.location, err = c.store.Locate(folder)
	} else {
		m.location, err = c.store.Locate(source)
	}
	if err != nil {
		return m, err
	}
	// A URL as it was typed may hold a secret.
	m.origin = m.location.String()
	if m.pattern != nil {
		m.origin += "/" + name
	}
	if _, local := m.location.LocalPath(); local {
		m.origin = path.Clean(source)
	}
	if m.pattern != nil && m.pattern.HasAnyEnding() {
		if *m.pattern, err = findEnding(*m.pattern, m.location); err != nil {
			return m, fmt.Errorf("%s: %w", m.origin, err)
		}
		name = m.pattern.String()
	}
	info, err := m.location.Stat()
	m.isFolder, m.modTime = info.IsDir && m.pattern == nil && !isDataset(m.location), info.ModTime
	if _, why := refusal(name); why != nil && (err != nil || m.isFolder || m.pattern != nil || !c.opens(m.location)) {
		return m, fmt.Errorf("%s: %w", m.origin, why)
	}
	return m, err
}

// existsLocally tells a file or folder that has %T in its name from a pattern.
func existsLocally(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDataset(folder store.Location) bool {
	entries, _ := folder.List() // the next listing reports a failure
	return backend.IsDataset(folder, entries)
}

func (c *Catalog) opens(location store.Location) bool {
	_, err := c.opener.Open(location)
	return err == nil
}

func (c *Catalog) checkMember(m member) error {
	if !m.isFolder && m.pattern == nil {
		_, err := c.opener.Open(m.location)
		return nameOtherFormat(m.location, err)
	}
	entries, err := m.location.List()
	if err != nil {
		return err
	}
	if m.pattern != nil {
		if entries = seriesEntries(entries, *m.pattern); len(entries) == 0 {
			return fault.New(fault.ErrNotFound, "%s: no file matches the pattern", m.origin)
		}
		return backend.RefuseOlder(m.location, entries[0])
	}
	// A folder with nothing but another back end's series would otherwise look merely empty.
	var refused error
	for _, entry := range entries {
		if sure, why := refusal(entry.Name); sure {
			refused = fmt.Errorf("%s/%s: %w", m.origin, entry.Name, why)
		} else if why := backend.RefuseOlder(m.location, entry); why != nil {
			refused = why
		} else if entry.IsDir || backend.IsFileName(entry.Name) {
			return nil
		}
	}
	return refused
}

// checkMerge refuses SOURCEs of which one would silently hide another.
func (c *Catalog) checkMerge(place Place) error {
	var runs, folders []string
	firstPiece := map[string]member{}
	for _, m := range place.members {
		s, err := c.survey(m)
		if err != nil {
			return err
		}
		if s.kind == singleFile {
			if err := checkSingle(m, c.load(s.files[0], singleFile, nil), firstPiece); err != nil {
				return err
			}
		}
		if s.kind != otherFolder {
			runs = append(runs, m.origin)
		} else if len(s.entries) > 0 {
			folders = append(folders, m.origin)
		}
	}
	if len(runs) > 0 && len(folders) > 0 {
		return fault.New(fault.ErrInvalid, "%s is a run and %s is not, so they cannot be merged", runs[0], folders[0])
	}
	return nil
}

// checkSingle refuses a plain file, and a second piece of one sequence or series, as a shell's *
// gives them. The first piece would win every source, and the arrays would be too short.
func checkSingle(m member, opened *openedFile, firstPiece map[string]member) error {
	if opened.isPlain() {
		return fault.New(fault.ErrInvalid, "%s is a plain HDF5 file, and only runs or folders can be merged; give its folder instead", m.origin)
	}
	var whole, advice string
	base := m.location.Base()
	if reader := readerOfName(base); reader != nil {
		whole, advice = reader.Sequence(base), "their folder"
	} else if pattern, ok := opened.pattern(); ok {
		whole = pattern.String()
		advice = "the pattern " + whole
	} else {
		return nil
	}
	first, seen := firstPiece[whole]
	if !seen {
		firstPiece[whole] = m
	} else if first.location.Base() != base {
		return fault.New(fault.ErrInvalid, "%s continues %s, and merging would show only the data of the first; give %s instead",
			m.origin, first.origin, advice)
	}
	return nil
}
