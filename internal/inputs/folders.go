// Package inputs finds the files that users bring, such as geometries and lists, and records
// which of them a result is made from.
package inputs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/store"
	"runfs/internal/work"
)

// Folder is a folder of inputs.
type Folder struct {
	Location store.Location
	// Implied says that nobody named it, so that one that cannot be entered is passed over.
	Implied bool
}

// Folders is the inputs folders of a run or a file. The first to have a name wins. Nil has none.
type Folders struct {
	List    []Folder
	Cache   *cache.Cache
	Decodes *parallel.Semaphore // as in h5.Opener
	Refresh time.Duration
}

// File is one version of an input.
type File struct {
	Location store.Location
	Info     store.Info
	folders  *Folders
}

// Find returns the file NAME with the first of the endings, from the first folder that has any.
// Like All and Names, it must be called while a name is looked up: see Record.
func (f *Folders) Find(ctx context.Context, name string, endings ...string) (File, error) {
	var places []string
	for _, folder := range f.folders() {
		for _, ending := range endings {
			if file, found, err := f.find(ctx, folder, name+ending); found || err != nil {
				return file, err
			}
		}
		place := folder.Location.String()
		if denial := f.state(folder, folder.Location, false).denial; denial != nil {
			place += fmt.Sprintf(" (passed over: %v)", denial)
		}
		places = append(places, place)
	}
	wanted := name + strings.Join(endings, " or "+name)
	if places == nil {
		return File{}, fault.New(fault.ErrNotFound, "there is no folder in which to look for %s; name one with --inputs", wanted)
	}
	return File{}, fault.New(fault.ErrNotFound, "there is no %s in %s; --inputs names further folders", wanted, strings.Join(places, " or "))
}

// All returns the file of that name from each folder that has one.
func (f *Folders) All(ctx context.Context, name string) ([]File, error) {
	var files []File
	for _, folder := range f.folders() {
		file, found, err := f.find(ctx, folder, name)
		if err != nil {
			return nil, err
		}
		if found {
			files = append(files, file)
		}
	}
	return files, nil
}

// Names lists the files with that ending, without it, sorted and each once.
func (f *Folders) Names(ctx context.Context, ending string) ([]string, error) {
	var names []string
	for _, folder := range f.folders() {
		seen := f.use(ctx, folder, folder.Location, true)
		if seen.err != nil {
			return nil, seen.err
		}
		for _, entry := range seen.entries {
			if name, ok := strings.CutSuffix(entry.Name, ending); ok && name != "" && !entry.IsDir {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Use records that a node is made from a file that was not found through the folders.
func (f *Folders) Use(ctx context.Context, location store.Location) {
	f.use(ctx, Folder{}, location, false)
}

func (f *Folders) folders() []Folder {
	if f == nil {
		return nil
	}
	return f.List
}

func (f *Folders) find(ctx context.Context, folder Folder, name string) (File, bool, error) {
	if strings.Contains(name, "/") {
		return File{}, false, nil
	}
	location := folder.Location.Child(name)
	seen := f.use(ctx, folder, location, false)
	return File{location, seen.info, f}, seen.found && !seen.info.IsDir, seen.err
}

// state is what a stat or a listing gave.
type state struct {
	at      time.Time
	found   bool
	info    store.Info
	entries []store.Entry
	version work.ID
	err     error
	denial  error // why an implied folder, or a file in it, counts as absent
}

type stateKey struct {
	location string
	listed   bool
}

func (f *Folders) use(ctx context.Context, folder Folder, location store.Location, listed bool) state {
	seen := f.state(folder, location, listed)
	record(ctx, Use{
		Location: location, Found: seen.found || seen.err != nil, ModTime: seen.info.ModTime, version: seen.version,
		current: func() work.ID { return f.state(folder, location, listed).version },
	})
	return seen
}

// state asks the storage at most twice in a refresh's time.
func (f *Folders) state(folder Folder, location store.Location, listed bool) state {
	key := stateKey{location.String(), listed}
	if seen, ok := cache.Peek[stateKey, state](f.Cache, cache.Metadata, key); ok && time.Since(seen.at) < f.Refresh/2 {
		return seen
	}
	seen := state{at: time.Now()}
	if listed {
		seen.entries, seen.err = location.List()
	} else {
		seen.info, seen.err = location.Stat()
	}
	seen.found = seen.err == nil
	if errors.Is(seen.err, fs.ErrNotExist) {
		seen.err = nil
	} else if folder.Implied && errors.Is(seen.err, fault.ErrDenied) {
		seen.denial, seen.err = seen.err, nil
	}
	seen.version = work.ID{}.With(key.location, fmt.Sprint(seen.found, seen.info.Version, seen.err))
	for _, entry := range seen.entries {
		seen.version = seen.version.With(entry.Name)
	}
	cache.Put(f.Cache, cache.Metadata, key, seen, int64(256+96*len(seen.entries)))
	return seen
}

// Open returns a reader of the file's bytes. It refuses a file of over limit bytes.
func (file File) Open(limit int64) (io.Reader, error) {
	if file.Info.Size > limit {
		return nil, fault.New(fault.ErrTooLarge, "%s has %d bytes, and the limit is %d", file.Location, file.Info.Size, limit)
	}
	opened, err := file.open()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(opened, 0, file.Info.Size), nil
}

func (file File) open() (store.File, error) {
	opened, err := file.Location.Open()
	if errors.Is(err, fs.ErrNotExist) || err == nil && opened.Info().Version != file.Info.Version {
		cache.Put(file.folders.Cache, cache.Metadata, stateKey{location: file.Location.String()}, state{}, 0)
		return nil, fault.New(fault.ErrChanged, "%s changed while it was being read", file.Location)
	}
	return opened, err
}

type parsedKey[T any] struct {
	location string
	version  uint64
}

// Parse returns what parse makes of a file of at most limit bytes, once for each version of it.
// parse also returns the memory that its result holds.
func Parse[T any](ctx context.Context, file File, limit int64, parse func(context.Context, io.Reader) (T, int64, error)) (T, error) {
	return work.Do(ctx, parsedKey[T]{file.Location.String(), file.Info.Version}, work.Job[T]{
		Name: "reading " + file.Location.String(), Memory: min(file.Info.Size, limit),
		Run: func(ctx context.Context) (value T, weight int64, err error) {
			text, err := file.Open(limit)
			if err != nil {
				return value, 0, err
			}
			return parse(ctx, text)
		},
	})
}
