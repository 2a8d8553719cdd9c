package format

import (
	"context"
	"path"
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/work"
)

// Formats is every form in which a key or a dataset shows its values, in the order of a listing.
// Nothing outside this table knows an ending.
var Formats = []*Format{
	NPYFormat,
	RawFormat,
	{Name: "csv", Entry: "data.csv", Accepts: hasArray, Listed: isShortCSV, Fits: fitsCSV, Measured: true, HasTrainIDs: true, File: csvFile},
	{Entry: "data.json", Accepts: lacksArray, Listed: always, ListedForTrains: true, Measured: true, File: nestedJSON},
	{Name: "tiff", Entry: "frames", Accepts: imagesThat(images.any), Listed: imagesThat(images.areSingle), Folder: framesFolder},
	{Name: "zarr", Entry: "data.zarr", Accepts: hasZarr, Listed: always, HasTrainIDs: true, HasAxes: true, Folder: zarrFolder},
	{Name: "multitiff", Entry: "data.tif", Accepts: imagesThat(images.areSome), File: tiffStack},
	{Name: "cbf", Entry: "cbf", Accepts: imagesThat(images.fitCBF), Filling: cbfFolder, Info: describeCBF},
	{Name: "h5", Entry: "data.h5", Accepts: fitsHDF5, HasAxes: true, File: hdf5File},
	{Name: "mat", Entry: "data.mat", Accepts: fitsMAT, File: matFile},
	{HeaderOf: RawFormat, Entry: "data.nhdr", Accepts: fitsNRRD, HasAxes: true, File: nrrdHeader},
	{HeaderOf: RawFormat, Entry: "data.hdr", Accepts: imagesThat(images.fitENVI), File: enviHeader},
}

// The two forms that every array has, also those that runfs makes itself, such as train IDs.
var (
	NPYFormat = &Format{Name: "npy", Entry: "data.npy", Accepts: hasArray, Listed: always, ListedForTrains: true, File: ofValues(NPY)}
	RawFormat = &Format{Name: "raw", Entry: "data.raw", Accepts: hasArray, Listed: always, ListedForTrains: true, File: ofValues(Raw)}
)

// Format is a row of the table. Its functions get entries that have Values.
type Format struct {
	Name  string // as a user chooses it; empty for one that only stands in where others cannot
	Entry string // in the folder of a key or a dataset
	// HeaderOf is set, in place of Name, for a file that describes another format's file beside it.
	HeaderOf *Format
	// Accepts and Listed read no values. A format that is not listed opens by name.
	Accepts, Listed func(e labelled.Entries) bool
	// ListedForTrains says that trains/ lists it. Each train opens in every form that is one file.
	ListedForTrains bool
	// Measured says that a file's size takes a pass over the values.
	Measured bool
	// Fits may be nil. It tells whether such a file is within its limit, without that pass.
	Fits func(e labelled.Entries) bool
	// HasTrainIDs says that it has the train of each entry in it.
	HasTrainIDs bool
	// HasAxes says that it has coordinates. It gets entries WithPlainAxes.
	HasAxes bool

	// Info may be nil. It is what info.json says under the format's name, unless that is nil.
	Info func(ctx context.Context, e labelled.Entries) (any, error)

	// One of these is set. The strings that they get are padded to one width.
	File   func(ctx context.Context, e labelled.Entries) (Content, error)
	Folder func(e labelled.Entries) (Output, error)
	// Filling makes a folder that has its own values for gaps. It takes entries that are not Filled, and the argument of @fill.
	Filling func(e labelled.Entries, fill string) (Output, error)

	fill string
}

// WithFill is a format that has Filling, under @fill.
func (f Format) WithFill(fill string) *Format {
	f.fill = fill
	return &f
}

// Output is a file, or else a folder, in some format.
type Output struct {
	Content Content

	Listing names.Listing
	// Lookup is fault.ErrNotFound for a name that the folder does not have.
	Lookup func(ctx context.Context, name string) (Output, error)
	Weight int64 // the memory that a folder holds

	// Values is what it holds, for its xattrs. It is nil for metadata, and for a mere piece.
	Values array.Array
	// Train is set for a file that is of one train.
	Train *uint64
}

// MostListed is the most values for which a file is listed, if its size takes a pass over them.
const MostListed = 100_000

// measuringBytes covers the pieces of text that are formatted at once.
const measuringBytes = 4 << 20

func always(labelled.Entries) bool       { return true }
func hasArray(e labelled.Entries) bool   { return e.HasArray() }
func lacksArray(e labelled.Entries) bool { return !e.HasArray() }

func ofValues(write func(array.Array) Content) func(context.Context, labelled.Entries) (Content, error) {
	return func(_ context.Context, e labelled.Entries) (Content, error) { return write(e.Values), nil }
}

// Kind says whether the format's Entry is a file or a folder.
func (f *Format) Kind() names.Kind {
	if f.File != nil {
		return names.File
	}
	return names.Folder
}

// Ending is that of a format that is one file, with its dot.
func (f *Format) Ending() string { return path.Ext(f.Entry) }

// ByEnding is the format of one file with that ending, or nil.
func ByEnding(ending string) *Format {
	if i := slices.IndexFunc(Formats, func(f *Format) bool { return f.File != nil && f.Ending() == ending }); i >= 0 {
		return Formats[i]
	}
	return nil
}

// Open makes the file or folder, of entries that the format accepts.
func (f *Format) Open(ctx context.Context, e labelled.Entries) (Output, error) {
	if e.Refusal != nil {
		return Output{}, e.Refusal
	}
	e, err := e.Padded(ctx)
	if err == nil && f.HasAxes {
		e, err = e.WithPlainAxes(ctx)
	}
	if err != nil {
		return Output{}, err
	}
	switch {
	case f.Folder != nil:
		return f.Folder(e)
	case f.Filling != nil:
		return f.Filling(e, f.fill)
	}
	out := Output{Values: e.Values}
	if f.Measured {
		out.Content, err = Measure(ctx, e.ID, f.Entry+" of "+e.Title, func(ctx context.Context) (Content, error) { return f.File(ctx, e) })
	} else {
		out.Content, err = f.File(ctx, e)
	}
	return out, err
}

type measureKey struct {
	id   work.ID
	name string
}

// Measure runs write, which takes a pass over data to learn a file's size, as owned work.
// The node of the file keeps the result.
func Measure(ctx context.Context, id work.ID, name string, write func(context.Context) (Content, error)) (Content, error) {
	return work.Do(ctx, measureKey{id, name}, work.Job[Content]{
		Name: name, Memory: measuringBytes,
		Run: func(ctx context.Context) (Content, int64, error) {
			content, err := write(ctx)
			return content, cache.Unkept, err
		},
	})
}
