package exdf

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/work"
)

// source is the run.Backend of an EXDF source. Its parts are its files.
type source struct {
	id            work.ID
	name, section string
	files         []*File
	groups        []string // those that its first file lists
}

type (
	legacyKey  struct{ source work.ID }
	keyListKey struct{ source work.ID }
	indexKey   struct {
		source work.ID
		group  string
	}
)

func (s *source) cache() *cache.Cache { return s.files[0].Cache() }

func (s *source) path() string { return "/" + s.section + "/" + s.name }

// fromFirst reads from the first of the source's files in which that is not damaged.
func fromFirst[T any](s *source, read func(f *File) (T, error)) (T, error) {
	value, first := read(s.files[0])
	err := first
	for _, f := range s.files[1:] {
		if !fault.IsMalformed(err) {
			break
		}
		value, err = read(f)
	}
	if err != nil {
		return value, first
	}
	return value, nil
}

func (s *source) Legacy() string {
	if s.section != instrument {
		return ""
	}
	// On failure it is no link, and reading its keys gives the cause.
	current, _ := cache.Load(s.cache(), cache.Metadata, legacyKey{s.id}, func() (string, int64, error) {
		path := s.path()
		cut := strings.LastIndexByte(path, '/')
		parent, err := s.files[0].Object(path[:cut])
		if err != nil {
			return "", 0, err
		}
		link, err := parent.Link(path[cut+1:])
		if target, ok := strings.CutPrefix(link.Target, "/"+instrument+"/"); ok && link.Kind == hdf.SoftLink {
			return target, int64(len(target)), nil
		}
		return "", 0, err
	})
	return current
}

type keyList struct {
	names []string
	paths map[string]string // only of keys with a dot in one of their HDF5 names
}

func (s *source) keyList() (*keyList, error) {
	return cache.Load(s.cache(), cache.Metadata, keyListKey{s.id}, func() (*keyList, int64, error) {
		list, err := fromFirst(s, s.listKeys)
		if err != nil {
			return nil, 0, err
		}
		return list, int64(64*len(list.names) + 128*len(list.paths)), nil
	})
}

func (s *source) listKeys(f *File) (*keyList, error) {
	list := &keyList{paths: map[string]string{}}
	group, err := f.Object(s.path())
	if fault.IsAbsent(err) && s.section == control {
		return list, nil
	}
	if fault.IsAbsent(err) {
		return nil, f.Damaged("the source list has %s, but there is no %s", s.name, s.path())
	}
	if err != nil {
		return nil, err
	}
	err = h5.Walk(group, func(path string, object *hdf.Object, err error) error {
		if err != nil && !fault.IsMalformed(err) {
			return err
		}
		// What is damaged is listed, so that opening it says why.
		if err != nil || object.Kind() == hdf.KindDataset {
			name := strings.ReplaceAll(path, "/", ".")
			list.names = append(list.names, name)
			if strings.Contains(path, ".") {
				list.paths[name] = path
			}
		}
		return nil
	})
	slices.Sort(list.names)
	list.names = slices.Compact(list.names)
	return list, err
}

func (s *source) Keys() ([]string, error) {
	list, err := s.keyList()
	if err != nil {
		return nil, err
	}
	return list.names, nil
}

var errEnough = errors.New("enough")

func (s *source) CountKeys(most int) (count int) {
	group, err := s.files[0].Object(s.path())
	if err != nil {
		return 0
	}
	_ = h5.Walk(group, func(_ string, object *hdf.Object, err error) error { // problems.txt names what is damaged
		if err != nil || object.Kind() == hdf.KindDataset {
			count++
		}
		if count > most {
			return errEnough
		}
		return nil
	})
	return count
}

func (s *source) Groups() ([]string, error) { return slices.Sorted(slices.Values(s.groups)), nil }

func (s *source) GroupOf(key string) string {
	if s.section == control {
		return ""
	}
	group, _, _ := strings.Cut(key, ".")
	return group
}

func (s *source) Index(group string) (*index.Index, error) {
	return s.index(group, func(int) (bool, error) { return true, nil })
}

// index is that of the parts that should have the group.
func (s *source) index(group string, shouldHave func(part int) (bool, error)) (*index.Index, error) {
	return cache.Load(s.cache(), cache.Metadata, indexKey{s.id, group}, func() (*index.Index, int64, error) {
		path := listed{s.section, s.name, group}.indexPath()
		perFile, lost := make([][]index.Span, len(s.files)), make([]index.Failure, len(s.files))
		err := parallel.Each(context.Background(), len(s.files), func(part int) error {
			if expected, err := shouldHave(part); !expected || err != nil {
				return err
			}
			own, err := s.files[part].spans(path)
			if fault.IsMalformed(err) {
				own, err = fileIndex{failure: index.Failure{Trains: s.files[part].trains.all(), Cause: err}}, nil
			}
			perFile[part], lost[part] = own.spans, own.failure
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		spans := slices.Concat(perFile...)
		rest := spans
		for part, own := range perFile {
			for i := range own {
				rest[i].Part = int32(part)
			}
			rest = rest[len(own):]
		}
		x := index.New(spans, nil)
		for _, failure := range lost {
			x.Fail(failure)
		}
		return x, x.Weight(), nil
	})
}

func (s *source) RunValues() (map[string]any, error) {
	if s.section != control {
		return nil, nil
	}
	return fromFirst(s, func(f *File) (map[string]any, error) { return f.firstRows("/RUN/"+s.name, nil) })
}

// firstRows reads the first row of each dataset under a group, but for those under skipped names.
func (f *File) firstRows(path string, skipped map[string]bool) (map[string]any, error) {
	values := map[string]any{}
	group, err := f.Object(path)
	if fault.IsAbsent(err) {
		return values, nil
	}
	if err != nil {
		return nil, err
	}
	err = h5.Walk(group, func(path string, object *hdf.Object, err error) error {
		if top, _, _ := strings.Cut(path, "/"); skipped[top] {
			return nil
		}
		if err != nil || object.Kind() != hdf.KindDataset {
			return err
		}
		d, err := f.DatasetOf(object)
		if err == nil {
			values[strings.ReplaceAll(path, "/", ".")], err = d.FirstRow()
		}
		return err
	})
	return values, err
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
