package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"runfs/internal/parallel"
)

// embedded is a path in a file system that never changes.
type embedded struct {
	store *Store
	fsys  fs.FS
	root  string // the name to show for the root
	path  string
}

// Embedded is the root of fsys, whose files must be io.ReaderAts.
func (s *Store) Embedded(fsys fs.FS, name string) Location {
	return &embedded{s, fsys, name, "."}
}

func (e *embedded) at(name string) Location   { return &embedded{e.store, e.fsys, e.root, name} }
func (e *embedded) String() string            { return path.Join(e.root, e.path) }
func (e *embedded) Base() string              { return path.Base(e.String()) }
func (e *embedded) Parent() Location          { return e.at(path.Dir(e.path)) }
func (e *embedded) LocalPath() (string, bool) { return "", false }

func (e *embedded) Child(name string) Location {
	if !leadsDown(name) {
		return nowhere{e, name}
	}
	return e.at(path.Join(e.path, name))
}

func (e *embedded) Stat() (Info, error) {
	e.store.statCalls.Add(1)
	st, err := fs.Stat(e.fsys, e.path)
	if err != nil {
		return Info{}, e.explain(err)
	}
	return Info{IsDir: st.IsDir(), Size: st.Size(), ModTime: st.ModTime(), Version: version(e.path, st.Size())}, nil
}

func (e *embedded) List() ([]Entry, error) {
	if info, err := e.Stat(); err == nil && !info.IsDir {
		return nil, notFolder(e)
	}
	found, err := fs.ReadDir(e.fsys, e.path)
	if err != nil {
		return nil, e.explain(err)
	}
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), IsDir: entry.IsDir()}
	}
	return entries, nil
}

func (e *embedded) Open() (File, error) {
	info, err := e.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir {
		return nil, isFolder(e)
	}
	file, err := e.fsys.Open(e.path)
	if err != nil {
		return nil, e.explain(err)
	}
	reader, ok := file.(io.ReaderAt)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%s cannot be read by ranges", e), file.Close())
	}
	e.store.filesOpened.Add(1)
	// The section makes a read past the end io.EOF, which in package embed it is not.
	return embeddedFile{io.NewSectionReader(reader, 0, info.Size), info}, nil
}

func (e *embedded) Named(name string, reach Reach) (Location, error) {
	if name == "." && reach != Raw {
		return e, nil
	}
	relative := name
	if path.IsAbs(name) && reach != Raw {
		relative = path.Base(name)
	}
	found := e.at(path.Join(path.Dir(e.path), relative))
	if info, err := found.Stat(); err != nil || info.IsDir || path.IsAbs(relative) {
		return nil, namedAbsent(e, name)
	}
	return found, nil
}

func (e *embedded) explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return absent(e)
	}
	return fmt.Errorf("%s: %w", e, err)
}

type embeddedFile struct {
	section *io.SectionReader
	info    Info
}

func (f embeddedFile) Info() Info                                 { return f.info }
func (f embeddedFile) SetPageSize(int64)                          {}
func (f embeddedFile) AllowGrowth(func(io.ReaderAt, int64) error) {}

func (f embeddedFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.ReadAtContext(context.Background(), p, offset)
}

func (f embeddedFile) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	defer parallel.CallStorage(ctx).Return()
	return f.section.ReadAt(p, offset)
}
