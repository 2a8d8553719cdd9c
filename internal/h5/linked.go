package h5

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"runfs/hdf"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/store"
)

// linkedFiles is a file and all that it has led to. Each is opened once and stays at that
// version, so that one view never mixes two.
type linkedFiles struct {
	hasLive atomic.Bool

	mu         sync.Mutex
	byLocation map[string]*File
	byHDF      map[*hdf.File]*File
	references map[reference]*target
}

// reference is a name in a file.
type reference struct {
	from  *File
	name  string
	reach store.Reach
}

// target is what a reference led to. The location is nil if it led nowhere.
type target struct {
	location store.Location
	version  uint64
	file     *File
	raw      store.File
	err      error
	mayPass  bool // it failed, but the next try may not
}

func (r reference) String() string { return fmt.Sprintf("%q %q %d", r.from.name, r.name, r.reach) }

func (l *linkedFiles) adopt(f *File) *File {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier := l.byLocation[f.Location.String()]; earlier != nil {
		return earlier
	}
	if l.byLocation == nil {
		l.byLocation, l.references = map[string]*File{}, map[reference]*target{}
	}
	l.byLocation[f.Location.String()] = f
	return f
}

func (l *linkedFiles) register(opened *hdf.File, f *File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byHDF == nil {
		l.byHDF = map[*hdf.File]*File{}
	}
	l.byHDF[opened] = f
}

func (l *linkedFiles) follow(ref reference) *target {
	l.mu.Lock()
	t := l.references[ref]
	l.mu.Unlock()
	if t != nil && !t.mayPass {
		return t
	}
	ref.from.opener.naming.Store(ref.from.name, true)
	t = l.open(ref)
	if t.err != nil && !fault.IsMalformed(t.err) && !errors.Is(t.err, fs.ErrNotExist) {
		t = &target{err: t.err, mayPass: true}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier := l.references[ref]; earlier == nil || earlier.mayPass {
		l.references[ref] = t
	}
	return l.references[ref]
}

func (l *linkedFiles) open(ref reference) *target {
	location, err := ref.from.Location.Named(ref.name, ref.reach)
	if err != nil {
		return &target{err: err}
	}
	t := &target{location: location}
	if ref.reach == store.Raw {
		if t.raw, t.err = location.Open(); t.err == nil {
			t.version = t.raw.Info().Version
		}
		return t
	}
	l.mu.Lock()
	t.file = l.byLocation[location.String()]
	l.mu.Unlock()
	if t.file == nil {
		before, _ := location.Stat() // if this fails, so does the opening
		file, err := ref.from.opener.open(location, l)
		if err == nil && file.Held() != nil {
			err = file.Damaged("%s", heldByWriter) // what it has yet to write would read as fill values
		}
		if err != nil {
			t.version, t.err = before.Version, err
			return t
		}
		t.file = l.adopt(file)
	}
	t.version = t.file.Info.Version
	if check := ref.from.checkLinked; check != nil {
		if t.err = check(t.file); t.err != nil {
			t.file = nil
		}
	}
	return t
}

// CheckLinked sets a condition on the files that f names. Call it before f is shared.
func (f *File) CheckLinked(check func(linked *File) error) { f.checkLinked = check }

type resolver struct{ from *File }

func (r resolver) OpenFile(name string) (*hdf.File, error)   { return r.open(name, store.Linked) }
func (r resolver) OpenSource(name string) (*hdf.File, error) { return r.open(name, store.Virtual) }

func (r resolver) open(name string, reach store.Reach) (*hdf.File, error) {
	file, err := r.from.openNamed(name, reach)
	if err != nil {
		return nil, err
	}
	return file.HDF()
}

func (r resolver) OpenRaw(name string) (io.ReaderAt, int64, error) {
	t := r.from.followRaw(name)
	if t.err != nil {
		return nil, 0, linkError(t.err)
	}
	return t.raw, t.raw.Info().Size, nil
}

func (f *File) followRaw(name string) *target {
	return f.linked.follow(reference{f, name, store.Raw})
}

// linkError keeps a refusal to follow a name from looking like one to show the naming file.
func linkError(err error) error {
	if errors.Is(err, fault.ErrDenied) {
		return fault.Unreadable(err)
	}
	return err
}

// OpenLinked opens the file that a virtual dataset names.
func (f *File) OpenLinked(name string) (*File, error) { return f.openNamed(name, store.Virtual) }

func (f *File) openNamed(name string, reach store.Reach) (*File, error) {
	if name == "." {
		return f, nil
	}
	t := f.linked.follow(reference{f, name, reach})
	return t.file, linkError(t.err)
}

// alreadyLinked is OpenLinked for a file that has been opened, and nil for any other.
func (f *File) alreadyLinked(name string) *File {
	if name == "." {
		return f
	}
	f.linked.mu.Lock()
	defer f.linked.mu.Unlock()
	if t := f.linked.references[reference{f, name, store.Virtual}]; t != nil {
		return t.file
	}
	return nil
}

// Holder is the file that holds an object which was reached from f.
func (f *File) Holder(object *hdf.Object) *File {
	f.linked.mu.Lock()
	defer f.linked.mu.Unlock()
	return f.linked.byHDF[object.File()]
}

func (l *linkedFiles) followed() map[reference]*target {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.references)
}

// Own is the use of f itself.
func (f *File) Own() datafile.Use { return datafile.Use{Location: f.Location, File: f.reader} }

// Linked lists the files that f has led to so far.
func (f *File) Linked() []datafile.Use {
	var uses []datafile.Use
	for ref, t := range f.linked.followed() {
		if t.file != nil {
			uses = append(uses, datafile.Use{Location: t.location, File: t.file.reader, Link: ref.String()})
		} else if t.location != nil {
			uses = append(uses, datafile.Use{Location: t.location, File: t.raw, Link: ref.String()})
		}
	}
	return uses
}

// Links is datafile.Linker's.
func (f *File) Links() (links []string) {
	for ref := range f.linked.followed() {
		links = append(links, ref.String())
	}
	return links
}

// ChangedLinks returns the present versions of the files that f has led to and that have
// since changed, come or gone.
func (f *File) ChangedLinks() []uint64 {
	var versions []uint64
	for ref, t := range f.linked.followed() {
		if t.mayPass {
			continue
		}
		location := t.location
		if location == nil {
			var err error
			if location, err = ref.from.Location.Named(ref.name, ref.reach); err != nil {
				continue
			}
		}
		if now, _ := location.Stat(); now.Version != t.version {
			versions = append(versions, now.Version)
		}
	}
	slices.Sort(versions)
	return versions
}
