package store

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"runfs/internal/fault"
)

// Info describes a file or folder.
type Info struct {
	IsDir   bool
	Size    int64
	ModTime time.Time
	Version uint64 // changes when the content may have; the same on every host that sees the file
}

// Entry is one name in a folder.
type Entry struct {
	Name  string
	IsDir bool
	Info  *Info // set where the listing tells it for free, as S3's does
}

// Reach is how far a name inside a file may lead.
type Reach int

const (
	// Linked is for external links.
	Linked Reach = iota
	// Virtual is for the sources of virtual datasets. It differs from Linked only in its prefixes.
	Virtual
	// Raw is for external raw storage: only the file's own folder and AllowPaths.
	Raw
)

// Location is an immutable name of a file or folder.
type Location interface {
	// String is absolute, and safe to show: no query, no password.
	String() string
	Base() string
	Parent() Location
	// Child never leads upwards: a name such as ".." gives a location that does not exist.
	Child(name string) Location
	LocalPath() (string, bool)
	// Stat follows symlinks. Devices, FIFOs and sockets are errors.
	Stat() (Info, error)
	// List gives regular files and folders, symlinks followed, sorted by name. A symlink
	// that cannot be followed counts as a file, so that a run knows what it has lost.
	List() ([]Entry, error)
	Open() (File, error)
	// Named finds the existing file that this file means by name, searching as libhdf5 does.
	Named(name string, reach Reach) (Location, error)
}

// File is pinned to the version that was opened: ReadAt gives bytes of that version, or
// fault.ErrChanged. For a local file, a new ctime alone is no change if samples of what was
// read still hold, though it gives a new Version. A File has no Close, because descriptors are pooled.
type File interface {
	io.ReaderAt
	// ReadAtContext is ReadAt, but gives up waiting for a server when ctx ends.
	ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error)
	Info() Info
	// SetPageSize makes a remote file fetch whole pages of that size.
	SetPageSize(size int64)
	// AllowGrowth is for a local file that a SWMR writer holds. From then on reads may pass
	// Info().Size, and a change is accepted if the file is the same inode, is no shorter than
	// it ever was, and verify, called once for each new state and with no lock held, returns
	// nil. A refusal is final. verify reads through its argument, which makes no checks.
	AllowGrowth(verify func(now io.ReaderAt, size int64) error)
}

// nowhere is a child with a name that no file can have.
type nowhere struct {
	parent Location
	name   string
}

func leadsDown(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return !strings.Contains(name, "\x00")
}

func (n nowhere) String() string                        { return n.parent.String() + "/" + n.name }
func (n nowhere) Base() string                          { return n.name }
func (n nowhere) Parent() Location                      { return n.parent }
func (n nowhere) Child(name string) Location            { return nowhere{n, name} }
func (n nowhere) LocalPath() (string, bool)             { return "", false }
func (n nowhere) Stat() (Info, error)                   { return Info{}, absent(n) }
func (n nowhere) List() ([]Entry, error)                { return nil, absent(n) }
func (n nowhere) Open() (File, error)                   { return nil, absent(n) }
func (n nowhere) Named(string, Reach) (Location, error) { return nil, absent(n) }

func absent(l Location) error {
	return fault.New(fs.ErrNotExist, "%s: no such file or folder", l)
}

func negativeOffset(l Location, offset int64) error {
	return fault.New(fs.ErrInvalid, "%s: cannot read at byte %d", l, offset)
}

func sortEntries(entries []Entry) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

func version(tag string, numbers ...int64) uint64 {
	data := []byte(tag)
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	hash := fnv.New64a()
	_, _ = hash.Write(data) // a hash never fails
	return hash.Sum64()
}
