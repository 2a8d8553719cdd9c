package exdf

import (
	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/run"
	"runfs/internal/store"
)

// pinSources holds an overview to the sizes that it recorded of the run's files. Its index
// is a copy of theirs, so it would give the rows of a rewritten file to the wrong trains.
func (f *File) pinSources() error {
	nameList, err := f.uncached("/.source_files/names")
	if fault.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	names, err := nameList.Strings()
	if err != nil {
		return err
	}
	sizeList, err := f.uncached("/.source_files/sizes")
	if err != nil {
		return err
	}
	sizes, err := sizeList.Integers(0, int64(len(names)))
	if err != nil {
		return err
	}
	recorded := make(map[string]uint64, len(names))
	for i, name := range names {
		recorded[name] = sizes[i]
	}
	f.CheckLinked(func(linked *h5.File) error {
		if size, known := recorded[linked.Name()]; known && size != uint64(linked.Info.Size) {
			return f.Damaged("the overview is outdated: %s had %d bytes when it was made, and has %d; use the run's folder",
				linked.Location, size, linked.Info.Size)
		}
		return nil
	})
	f.leftOut = f.unrecorded(recorded)
	return nil
}

// unrecorded finds the files that were added to the run after the overview was made, if its folder can be listed.
func (f *File) unrecorded(recorded map[string]uint64) (added []run.LostFile) {
	mapped := f.anyMappedFile()
	if mapped == nil {
		return nil
	}
	own, _ := ParseName(mapped.Base())
	entries, _ := mapped.Parent().List()
	for _, entry := range entries {
		name, named := ParseName(entry.Name)
		if _, known := recorded[entry.Name]; named && name.Run == own.Run && !known && !entry.IsDir {
			added = append(added, run.LostFile{Name: entry.Name, Cause: f.Damaged(
				"the overview is outdated: it lacks %s, which is in the run's folder; use that folder", entry.Name)})
		}
	}
	return added
}

// anyMappedFile is one of the run's files, or nil if none is found. It opens none.
func (f *File) anyMappedFile() (found store.Location) {
	tried := map[string]bool{".": true}
	for _, item := range f.list {
		_ = f.eachKey(item, func(d *h5.Dataset, err error) { // problems.txt reports damage
			if found != nil || err != nil || d.HDF.Storage().Layout != hdf.Virtual {
				return
			}
			sources, _ := d.HDF.Sources(0, d.Rows())
			for _, source := range sources {
				if found == nil && !tried[source.File] {
					tried[source.File] = true
					if location, err := f.Location.Named(source.File, store.Virtual); err == nil {
						found = location
					}
				}
			}
		})
		if found != nil {
			break
		}
	}
	return found
}
