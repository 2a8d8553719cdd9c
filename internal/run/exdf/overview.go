package exdf

import (
	"runfs/internal/fault"
	"runfs/internal/h5"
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
	return nil
}
