// Package datafile is what runs are made of, whatever its format: an HDF5 file, or an ADIOS2 dataset.
package datafile

import (
	"fmt"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/store"
	"runfs/internal/work"
)

// Identity is where a file is, and which version of it was opened. Each kind of File embeds it.
type Identity struct {
	Location store.Location
	Info     store.Info
}

// Identify is File's.
func (i *Identity) Identify() *Identity { return i }

// Name is the file's base name.
func (i *Identity) Name() string { return i.Location.Base() }

// Damaged is an error about the content of the file. Its format may have a %w for the cause.
func (i *Identity) Damaged(format string, args ...any) error {
	return fault.New(fault.ErrDamaged, "%s: %s: %w", i.Location, fault.ErrDamaged.Error(), fmt.Errorf(format, args...))
}

// File is a handle on one version of a file, or of a folder that counts as one.
type File interface {
	Identify() *Identity
	Name() string
	Damaged(format string, args ...any) error
	// ID stands for all that can be read through the file.
	ID() work.ID
	// Size is its bytes on disk. For a folder, the first call looks at every file.
	Size() int64
	// Cache is where what is read from the file is kept.
	Cache() *cache.Cache
	// Eager says that the files behind a dataset must be opened with it, so that Linked has them.
	Eager() bool
}

// Watched is a File as the catalog follows it.
type Watched interface {
	File
	// Weight estimates the memory that the handle holds outside the cache.
	Weight() int64
	// Live reports whether a writer had it open, and lets it be read meanwhile.
	Live() bool
	// Held is why it must not be read: another kind of writer has it open, or died with it open.
	Held() error
	// MayBeHeld also believes signs of such a writer that may be stale.
	MayBeHeld() error
	// Own is the use of the file itself, and Linked those of the files that it has led to so far.
	Own() Use
	Linked() []Use
	// ChangedLinks returns the present versions of those of them that have changed, come or gone.
	ChangedLinks() []uint64
}

// Use is a location, and the file that was opened there, if any.
type Use struct {
	Location store.Location
	File     store.File
	// Link stands for the name that led there, if the file is a Linker.
	Link string
}

// Linker is a file that follows names to others only once they are needed.
type Linker interface {
	// Links stands for the names that it has tried so far, wherever they led.
	Links() []string
}
