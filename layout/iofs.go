package layout

import (
	"context"
	"io"
	"io/fs"
	"path"
	"time"

	"runfs/internal/fault"
)

// mostListedAtOnce bounds the memory of one ReadDir. A folder can have billions of names.
const mostListedAtOnce = 10_000_000

// FS returns the tree as a read-only file system. It is also an fs.StatFS. Its files are
// io.ReaderAts and io.Seekers, and the Sys of a FileInfo is the *Node, which has the xattrs.
func (t *Tree) FS() fs.ReadLinkFS { return treeFS{t} }

type treeFS struct{ tree *Tree }

func pathError(op, name string, err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// find follows the symlinks on the way to a name, and with followLast the name's own.
func (f treeFS) find(op, name string, followLast bool) (*Node, error) {
	if !fs.ValidPath(name) {
		return nil, pathError(op, name, fs.ErrInvalid)
	}
	if followLast || name == "." {
		node, err := f.tree.Follow(name)
		return node, pathError(op, name, err)
	}
	node, err := f.tree.Follow(path.Dir(name))
	if err == nil {
		node, err = f.tree.Resolve(context.Background(), path.Join(node.Path(), path.Base(name)))
	}
	return node, pathError(op, name, err)
}

func (f treeFS) stat(op, name string, followLast bool) (fs.FileInfo, error) {
	node, err := f.find(op, name, followLast)
	if err != nil {
		return nil, err
	}
	return fileInfo{name, node}, nil
}

func (f treeFS) Stat(name string) (fs.FileInfo, error)  { return f.stat("stat", name, true) }
func (f treeFS) Lstat(name string) (fs.FileInfo, error) { return f.stat("lstat", name, false) }

func (f treeFS) ReadLink(name string) (string, error) {
	node, err := f.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if node.Kind() != Symlink {
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	return node.Target(), nil
}

func (f treeFS) Open(name string) (fs.File, error) {
	node, err := f.find("open", name, true)
	if err != nil {
		return nil, err
	}
	opened := handle{name, node}
	if node.Kind() == File {
		return openFile{opened, io.NewSectionReader(contentOf(opened), 0, node.Size())}, nil
	}
	return &openFolder{handle: opened, fsys: f}, nil
}

// handle is what open files and folders share. It holds nothing that needs closing.
type handle struct {
	name string
	node *Node
}

func (h handle) Stat() (fs.FileInfo, error) { return fileInfo(h), nil }
func (h handle) Close() error               { return nil }

type openFile struct {
	handle
	*io.SectionReader
}

type contentOf handle

func (c contentOf) ReadAt(p []byte, off int64) (int, error) {
	n, err := c.node.ReadAtContext(context.Background(), p, off)
	return n, pathError("read", c.name, err)
}

type openFolder struct {
	handle
	fsys    treeFS
	listing Listing // nil until it is first read
	next    int64
}

func (d *openFolder) Read([]byte) (int, error) {
	return 0, pathError("read", d.name, fault.New(ErrInvalid, "it is a folder"))
}

func (d *openFolder) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if d.listing == nil {
		if d.listing, err = d.node.List(context.Background()); err != nil {
			return nil, pathError("readdir", d.name, err)
		}
	}
	count := d.listing.Len() - d.next
	switch {
	case n > 0 && count == 0:
		return nil, io.EOF
	case n > 0:
		count = min(count, int64(n), mostListedAtOnce)
	case count > mostListedAtOnce:
		return nil, pathError("readdir", d.name, fault.New(ErrTooLarge, "%d names are too many for one call", count))
	}
	entries = make([]fs.DirEntry, count)
	for i := range entries {
		entries[i] = dirEntry{d.listing.At(d.next), d}
		d.next++
	}
	return entries, nil
}

var modes = map[Kind]fs.FileMode{Folder: fs.ModeDir | 0o555, File: 0o444, Symlink: fs.ModeSymlink | 0o777}

// dirEntry resolves its name only in Info, since a file's size can take a pass over the data.
type dirEntry struct {
	entry  Entry
	folder *openFolder
}

func (e dirEntry) Name() string      { return e.entry.Name }
func (e dirEntry) IsDir() bool       { return e.entry.Kind == Folder }
func (e dirEntry) Type() fs.FileMode { return modes[e.entry.Kind].Type() }
func (e dirEntry) String() string    { return fs.FormatDirEntry(e) }

func (e dirEntry) Info() (fs.FileInfo, error) {
	return e.folder.fsys.Lstat(path.Join(e.folder.name, e.entry.Name))
}

type fileInfo handle

func (i fileInfo) Name() string       { return path.Base(i.name) }
func (i fileInfo) Size() int64        { return i.node.Size() }
func (i fileInfo) Mode() fs.FileMode  { return modes[i.node.Kind()] }
func (i fileInfo) ModTime() time.Time { return i.node.ModTime() }
func (i fileInfo) IsDir() bool        { return i.node.Kind() == Folder }
func (i fileInfo) Sys() any           { return i.node }
func (i fileInfo) String() string     { return fs.FormatFileInfo(i) }
