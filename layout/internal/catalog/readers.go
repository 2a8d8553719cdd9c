package catalog

import (
	"slices"

	"runfs/internal/run"
	"runfs/internal/run/exdf"
	"runfs/internal/run/openpmd"
	"runfs/internal/run/steps"
	"runfs/internal/store"
)

// readers is every kind of input, in the order in which they are tried. A file that none takes is plain.
var readers = []*run.Reader{exdf.Reader, openpmd.Reader, steps.Reader}

// readerOfName is the reader for which a file's name makes its folder a run, or nil.
func readerOfName(name string) *run.Reader {
	if i := slices.IndexFunc(readers, func(r *run.Reader) bool { return r.Claims != nil && r.Claims(name) }); i >= 0 {
		return readers[i]
	}
	return nil
}

// readerOfFolder is nil for a folder that is no run.
func readerOfFolder(entries []store.Entry) *run.Reader {
	for _, entry := range entries {
		if reader := readerOfName(entry.Name); reader != nil && !entry.IsDir {
			return reader
		}
	}
	return nil
}

// seriesReader is the first that claims no name: the one for files that are named by a pattern.
func seriesReader() *run.Reader {
	return readers[slices.IndexFunc(readers, func(r *run.Reader) bool { return r.Claims == nil })]
}

// refusal is run.Reader.Refuse of the first reader that refuses a name.
func refusal(name string) (sure bool, why error) {
	for _, reader := range readers {
		if reader.Refuse != nil && why == nil {
			sure, why = reader.Refuse(name)
		}
	}
	return sure, why
}
