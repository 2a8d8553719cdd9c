package openpmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// source is the run.Backend of the meshes or of a species. Its parts are the iterations
// that have it, and each key is an index group of its own.
type source struct {
	name       string
	iterations []*iteration
	cache      *cache.Cache
	seriesOf   map[*iteration]int // nil unless several are joined
}

// survey is a source's keys over the whole series.
type survey struct {
	names []string
	keys  map[string]*key
}

type (
	surveyKey   struct{ source *source }
	usedRowsKey componentsKey
)

func (s *source) survey() (*survey, error) {
	return cache.Load(s.cache, cache.Metadata, surveyKey{s}, func() (*survey, int64, error) {
		found, lost := make([]map[string]*component, len(s.iterations)), make([]error, len(s.iterations))
		err := parallel.Each(context.Background(), len(s.iterations), func(part int) (err error) {
			if found[part], err = s.iterations[part].components(s.name); fault.IsMalformed(err) {
				found[part], lost[part], err = nil, err, nil
			}
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		all := &survey{keys: map[string]*key{}}
		for _, components := range found {
			for name := range components {
				if all.keys[name] == nil {
					all.keys[name] = s.newKey(name, found, lost)
				}
			}
		}
		all.names = slices.Sorted(maps.Keys(all.keys))
		if cause := cmp.Or(lost...); cause != nil && len(all.keys) == 0 {
			return nil, 0, fault.Unreadable(cause)
		}
		return all, int64(384 * len(all.keys) * len(s.iterations)), nil
	})
}

func (s *source) newKey(name string, found []map[string]*component, lost []error) *key {
	k := &key{parts: make([]*component, len(found)), index: &index.Index{Lost: cmp.Or(lost...)}}
	for part, components := range found {
		c := components[name]
		// A record that cannot be opened may have had this component.
		for other, broken := range components {
			if c == nil && broken.err != nil && strings.HasPrefix(name, other+".") {
				c = broken
			}
		}
		if c != nil && c.err != nil {
			k.index.Lost = cmp.Or(k.index.Lost, c.err)
		} else if c != nil {
			k.parts[part], k.first = c, cmp.Or(k.first, c)
			k.index.Spans = append(k.index.Spans, index.Span{Train: s.iterations[part].number, Trains: 1, Count: c.count, Part: int32(part)})
		}
	}
	return k
}

func (s *source) key(name string) (*key, error) {
	all, err := s.survey()
	if err != nil {
		return nil, err
	}
	if all.keys[name] == nil {
		return nil, fault.ErrNotFound
	}
	return all.keys[name], nil
}

func (s *source) Keys() ([]string, error) {
	all, err := s.survey()
	if err != nil {
		return nil, err
	}
	return all.names, nil
}

func (s *source) Key(name string) (run.Key, error) {
	k, err := s.key(name)
	if err != nil {
		return nil, err
	}
	if k.first == nil {
		return nil, fault.Unreadable(k.index.Lost)
	}
	parts, err := s.partsOf(k)
	return run.Stored{Parts: parts, Source: s.name, Name: name, Eager: k.first.file.Eager()}, err
}

func (s *source) Index(group string) (*index.Index, error) {
	k, err := s.key(group)
	if err != nil {
		return nil, err
	}
	return k.index, nil
}

func (s *source) Legacy() string                     { return "" }
func (s *source) Groups() ([]string, error)          { return s.Keys() }
func (s *source) GroupOf(key string) string          { return key }
func (s *source) RunValues() (map[string]any, error) { return nil, nil }

// species is a source that @trim can cut.
type species struct{ *source }

// UsedRows is the longest length that any dataset of the species needs in an iteration.
// With no dataset at all, nothing shows a tail.
func (s species) UsedRows(ctx context.Context, part int) (int64, error) {
	it := s.iterations[part]
	return work.Load(ctx, s.cache, usedRowsKey{it.file.File, it.groups[s.name]}, func() (int64, int64, error) {
		components, err := it.components(s.name)
		if err != nil {
			return 0, 0, err
		}
		used := int64(-1)
		for _, c := range components {
			rows, err := c.usedRows(ctx, used)
			if err != nil {
				return 0, 0, fault.Unreadable(err)
			}
			used = max(used, rows)
		}
		if used < 0 {
			used = index.MaxCount
		}
		return used, 0, nil
	})
}

// usedRows is -1 for a constant. It does not look if the answer cannot be above atLeast.
func (c *component) usedRows(ctx context.Context, atLeast int64) (int64, error) {
	if c.err != nil || c.constant != nil || c.count <= atLeast {
		return -1, c.err
	}
	d, err := c.dataset()
	if err != nil || c.null {
		return 0, err
	}
	used, err := array.UsedRows(ctx, d.Select(array.Whole(c.shape)))
	if errors.Is(err, fault.ErrInvalid) { // it has no fill value
		return c.count, nil
	}
	return used, err
}

// key is one component, over the iterations of its source. A part is nil where it is absent.
type key struct {
	parts []*component
	first *component
	index *index.Index
}

func (k *key) part(part int) *component {
	if part == index.NoPart {
		return k.first
	}
	return k.parts[part]
}

func (k *key) Varies() bool                               { return true }
func (k *key) Form(part int) run.Form                     { return k.part(part).form }
func (k *key) File(part int) datafile.File                { return k.part(part).file.File }
func (k *key) Describe(part int) (run.Description, error) { return k.part(part).describe() }
func (k *key) Dataset(part int) (datafile.Dataset, error) { return k.part(part).dataset() }

func (k *key) Open(part int) (array.Array, error) { return k.part(part).open() }
