package adios

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"runfs/bp"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/store"
)

// parts is the files of a dataset. Each is opened once, and may only grow from then on.
type parts struct {
	folder store.Location

	mu    sync.Mutex
	files map[string]store.File
	// sealed says that no other file may be opened, since nobody's right to read it was checked.
	sealed bool
	// unopened has the causes of the subfiles that did not open before that.
	unopened map[string]error
}

func isSubfile(name string) bool { return strings.HasPrefix(name, "data.") }

// open is a bp.Folder.
func (p *parts) open(_ context.Context, name string) (io.ReaderAt, int64, error) {
	p.mu.Lock()
	file, sealed := p.files[name], p.sealed
	p.mu.Unlock()
	if file != nil {
		return file, file.Info().Size, nil
	}
	if sealed {
		return nil, 0, cmp.Or(p.unopened[name], fault.New(fault.ErrDamaged, "%s is missing", p.folder.Child(name)))
	}
	file, err := p.pin(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New(fault.ErrDamaged, "%s is missing", p.folder.Child(name))
	}
	// A subfile is opened when it is first read, and the whole dataset may have been replaced by then.
	if isSubfile(name) {
		if changed := p.confirm(); changed != nil {
			return nil, 0, changed
		}
	}
	if err != nil {
		return nil, 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files == nil {
		p.files = map[string]store.File{}
	}
	if p.files[name] == nil {
		p.files[name] = file
	}
	return p.files[name], p.files[name].Info().Size, nil
}

func (p *parts) pin(name string) (store.File, error) {
	file, err := p.folder.Child(name).Open()
	switch {
	case err != nil:
	case isSubfile(name):
		store.AllowAppends(file, store.NoByte, p.confirm)
	case name == bp.IndexFile:
		// No sample that has the flag counts, and the flags of both engines lie side by side in any read of the header.
		store.AllowAppends(file, bp.ActiveFlagAt(4), nil)
	default:
		store.AllowAppends(file, store.NoByte, nil)
	}
	return file, err
}

// watch samples the header of the index behind its flag. Recent writers put a random number there.
func (p *parts) watch(engine int) error {
	from := bp.ActiveFlagAt(engine) + 1
	_, err := p.opened()[bp.IndexFile].ReadAt(make([]byte, bp.HeaderSize-from), from)
	return err
}

// confirm fails unless the metadata has at most grown.
func (p *parts) confirm() error {
	p.mu.Lock()
	index, metadata := p.files[bp.IndexFile], p.files[bp.MetadataFile]
	p.mu.Unlock()
	if index == nil || metadata == nil {
		return fault.New(fault.ErrChanged, "%s has not been read", p.folder)
	}
	if err := store.Unchanged(index); err != nil {
		return err
	}
	return store.Unchanged(metadata)
}

func (p *parts) openAll() error {
	entries, err := p.folder.List()
	p.unopened = map[string]error{}
	for _, entry := range entries {
		if !isSubfile(entry.Name) || entry.IsDir {
			continue
		}
		// One that does not open fails the reads of its blocks, and nothing else.
		if _, _, err := p.open(context.Background(), entry.Name); errors.Is(err, fault.ErrChanged) {
			return err
		} else if err != nil {
			p.unopened[entry.Name] = err
		}
	}
	p.sealed = true
	return err
}

func (p *parts) opened() map[string]store.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.files)
}

func (p *parts) uses() (uses []datafile.Use) {
	for name, file := range p.opened() {
		uses = append(uses, datafile.Use{Location: p.folder.Child(name), File: file})
	}
	return uses
}

// changed returns the present versions of the subfiles that are not the ones that were opened.
func (p *parts) changed(mayGrow bool) (versions []uint64) {
	for name, file := range p.opened() {
		if !isSubfile(name) {
			continue
		}
		now, _ := p.folder.Child(name).Stat() // one that has gone has the version 0
		if now.Version != file.Info().Version && (!mayGrow || store.Unchanged(file) != nil) {
			versions = append(versions, now.Version)
		}
	}
	slices.Sort(versions)
	return versions
}
