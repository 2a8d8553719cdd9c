package run

import (
	"errors"

	"runfs/cache"
	"runfs/internal/datafile"
	"runfs/internal/work"
)

// ErrOtherLayout is what a Reader's Read matches, for a file that is not of its kind.
var ErrOtherLayout = errors.New("the file has another layout")

// Reader builds runs from one kind of input. It is a row of the catalog's table.
type Reader struct {
	// Claims reports whether a file's name makes its folder a run. It is nil for a kind
	// whose files are named by a pattern instead, such as data%T.h5.
	Claims func(name string) bool
	// Includes reports whether a file in such a folder is a part of the run.
	Includes func(name string) bool
	// Sequence is the same for the names of files that continue each other, and empty for
	// one that stands alone. It is nil for a kind with a pattern.
	Sequence func(name string) string
	// Refuse says why a name stands for a form of this input that is not read, or is nil. It is
	// sure if nothing else is named so. Refuse may be nil.
	Refuse func(name string) (sure bool, why error)
	// Read reads what entering a run needs of a file. alone says that the file is a SOURCE itself.
	Read  func(file datafile.File, alone bool) (File, error)
	Build func(parts Contents) *Run
}

// File is what a Reader has read of one file.
type File interface {
	// Weight estimates the memory that it holds.
	Weight() int64
}

// Numbered is a File that may be one of a series that is named by a pattern.
type Numbered interface {
	InSeries() bool
	// Pattern is what the file says that its series is named. It may lack the ending, or be outdated.
	Pattern() string
	// Has reports whether it holds the train of that number.
	Has(number uint64) bool
}

// Appended is a File to which a writer that is not in SWMR mode may add whole trains.
type Appended interface {
	// Complete is the file less the train that its writer is presumably at, or nil if it is not written so.
	Complete() File
}

// Withholding is a File that leaves out the trains that its SWMR writer has not completed.
type Withholding interface {
	// FirstWithheld is the first of those, or 0.
	FirstWithheld() uint64
}

// Contents is what a run is built from.
type Contents struct {
	// ID stands for the versions of all the files.
	ID     work.ID
	Files  []File // as Read gave them, in order
	Lost   []LostFile
	Origin string
	Cache  *cache.Cache
}

// LostFile is a file of a run that could not be opened.
type LostFile struct {
	Name  string
	Cause error
}
