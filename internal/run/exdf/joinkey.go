package exdf

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
)

// joinedKey is the run.Parts of a key in several runs.
type joinedKey struct {
	source *joined
	runs   []*key  // nil where a run lacks it, or has it damaged
	damage []error // of each run
	first  *key    // stands in for those that are nil
	varies bool
}

// joinedKeyKey has the source itself, since a key holds on to its files.
type joinedKeyKey struct {
	source *joined
	name   string
}

func (j *joined) Key(name string) (run.Key, error) {
	k, err := j.key(name)
	if err != nil {
		return nil, err
	}
	return run.Stored{Parts: k, Source: j.name, Name: name, Eager: k.first.first.Eager()}, nil
}

// key opens one file of each run, for the form and the units.
func (j *joined) key(name string) (*joinedKey, error) {
	all, err := j.keys()
	if err != nil {
		return nil, err
	}
	return cache.Load(j.cache(), cache.Metadata, joinedKeyKey{j, name}, func() (*joinedKey, int64, error) {
		k := &joinedKey{source: j, runs: make([]*key, len(j.runs)), damage: make([]error, len(j.runs))}
		err := parallel.Each(context.Background(), len(j.runs), func(i int) (err error) {
			if lacking := all.lacking[name]; lacking != nil && lacking[i] {
				return nil
			}
			if k.runs[i], err = j.runs[i].keyWithUnits(name); fault.IsLasting(err) {
				k.damage[i], err = err, nil
			}
			return err
		})
		if k.first = cmp.Or(k.runs...); err != nil || k.first == nil {
			return nil, 0, cmp.Or(err, cmp.Or(k.damage...))
		}
		k.varies = slices.ContainsFunc(k.runs, func(other *key) bool { return other != nil && !other.form.Equal(k.first.form) })
		return k, int64(512 * len(k.runs)), nil
	})
}

func (s *source) keyWithUnits(name string) (*key, error) {
	k, err := s.key(name)
	if err != nil {
		return nil, err
	}
	description, err := k.Describe(index.NoPart)
	if err != nil && !fault.IsMalformed(err) {
		return nil, err
	}
	k.form.RunUnits = description.Units
	return k, nil
}

// at is the key of a part's run, and the part there. The key is nil as in runs.
func (k *joinedKey) at(part int) (_ *key, own int, damage error) {
	if part == index.NoPart {
		return k.first, part, nil
	}
	run, own := k.source.locate(part)
	return k.runs[run], own, k.damage[run]
}

func (k *joinedKey) described(part int) *key {
	own, _, _ := k.at(part)
	return cmp.Or(own, k.first)
}

func (k *joinedKey) Varies() bool           { return k.varies }
func (k *joinedKey) Form(part int) run.Form { return k.described(part).form }

func (k *joinedKey) Describe(part int) (run.Description, error) {
	return k.described(part).Describe(index.NoPart)
}

func (k *joinedKey) File(part int) datafile.File {
	if part == index.NoPart {
		return k.first.File(part)
	}
	return k.source.files[part].File
}

func (k *joinedKey) Dataset(part int) (datafile.Dataset, error) {
	own, part, damage := k.at(part)
	if own == nil {
		return nil, damage
	}
	return own.Dataset(part)
}

func (k *joinedKey) Open(part int) (array.Array, error) {
	own, ownPart, damage := k.at(part)
	if own == nil {
		return nil, cmp.Or(damage, fmt.Errorf("%s has no %s: %w", k.source.files[part].Location, k.first.path, run.ErrNotInRun))
	}
	return own.Open(ownPart)
}
