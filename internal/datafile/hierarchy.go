package datafile

import (
	"reflect"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

// Hierarchy is groups, datasets and their attributes, by absolute paths.
type Hierarchy interface {
	// Children is empty for a group that is not there.
	Children(path string) ([]string, error)
	IsDataset(path string) (bool, error)
	Dataset(path string) (Dataset, error)
	// Attributes merges those of several objects. A later one wins a clash.
	Attributes(paths ...string) (Attributes, error)
}

// Hierarchical is a File that has groups of its own.
type Hierarchical interface {
	Hierarchy() Hierarchy
}

// Dataset is stored values.
type Dataset interface {
	Form() Form
	// Rows is the length of the first axis, or 1 for a scalar.
	Rows() int64
	// Files names the files that hold rows lo up to hi.
	Files(lo, hi int64) []string
	// Select is the array of a region of the shape. It reads nothing until it is read.
	Select(region array.Region) array.Array
}

// Form is a dataset as NumPy sees it.
type Form struct {
	Element Element
	Shape   []int64
	Rank    int  // of its storage; the axes beyond are those of each stored element
	Null    bool // it has no values at all, whatever its shape
}

// Element is the type of an array's elements.
type Element struct {
	DType  array.DType
	Stored labelled.Element // may be nil, unless the Kind is Object
}

// Equal reports whether elements of the two can stand in one array.
func (e Element) Equal(other Element) bool {
	return e.DType.Equal(other.DType) && (e.DType.Kind != array.Object || reflect.DeepEqual(e.Stored, other.Stored))
}

// Stored is the datasets that some values lie in, for the reports on chunks.
type Stored struct {
	Rank     int // of each dataset
	Datasets []Dataset
}

// Attributes are an object's attributes.
type Attributes interface {
	labelled.Attributes
	Has(name string) bool
	// Failure is why an attribute that is there cannot be read.
	Failure(name string) error
	// MayHave also counts an attribute whose name is lost.
	MayHave(name string) bool
	// Value is for JSON. It is nil for an attribute that is absent, empty or unreadable.
	Value(name string) any
	// Fixed is the type and the bytes of an attribute whose elements have a fixed size.
	Fixed(name string) (Element, []byte, bool)
}
