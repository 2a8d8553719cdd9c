package exdf

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// joined is a source of several runs. It is one source with the files of all, so its indexes are
// built from theirs, as any run's are. But each run has its own keys, in its own forms.
type joined struct {
	*source
	runs []*source
	ends []int // of each run's parts
}

// Join is run.Joiner's.
func (s *source) Join(id work.ID, all []run.Backend) run.Backend {
	j := &joined{source: &source{id: id, name: s.name, section: s.section}, runs: run.BackendsAs[*source](all)}
	if j.runs == nil {
		return nil
	}
	for _, one := range j.runs {
		j.files = append(j.files, one.files...)
		j.ends = append(j.ends, len(j.files))
		for _, group := range one.groups {
			if !slices.Contains(j.groups, group) {
				j.groups = append(j.groups, group)
			}
		}
	}
	return j
}

// locate is the run of a part, and its part there.
func (j *joined) locate(part int) (run, own int) {
	run = sort.SearchInts(j.ends, part+1)
	return run, part - j.ends[run] + len(j.runs[run].files)
}

// Legacy is "" unless the name is the same link in every run.
func (j *joined) Legacy() string {
	current := j.runs[0].Legacy()
	if current == "" || slices.ContainsFunc(j.runs[1:], func(s *source) bool { return s.Legacy() != current }) {
		return ""
	}
	return current
}

// joinedKeys is the keys of any run.
type joinedKeys struct {
	names []string
	// lacking has, for each key that some runs lack, whether each does. One whose keys are damaged lacks none.
	lacking map[string][]bool
}

type joinedKeysKey struct{ source work.ID }

func (j *joined) keys() (*joinedKeys, error) {
	return cache.Load(j.cache(), cache.Metadata, joinedKeysKey{j.id}, func() (*joinedKeys, int64, error) {
		each, damage := make([][]string, len(j.runs)), make([]error, len(j.runs))
		err := parallel.Each(context.Background(), len(j.runs), func(i int) (err error) {
			if each[i], err = j.runs[i].Keys(); fault.IsMalformed(err) {
				damage[i], err = err, nil
			}
			return err
		})
		all := &joinedKeys{names: slices.Concat(slices.CompactFunc(slices.Clone(each), slices.Equal)...), lacking: map[string][]bool{}}
		if err != nil || len(all.names) == 0 {
			return all, 0, cmp.Or(err, cmp.Or(damage...))
		}
		slices.Sort(all.names)
		all.names = slices.Clone(slices.Compact(all.names))
		for i, own := range each {
			for k := 0; k < len(all.names) && len(own) < len(all.names) && damage[i] == nil; k++ {
				name := all.names[k]
				if _, has := slices.BinarySearch(own, name); has {
					continue
				}
				if all.lacking[name] == nil {
					all.lacking[name] = make([]bool, len(each))
				}
				all.lacking[name][i] = true
			}
		}
		return all, int64(64*len(all.names) + (64+len(each))*len(all.lacking)), nil
	})
}

func (j *joined) Keys() ([]string, error) {
	all, err := j.keys()
	if err != nil {
		return nil, err
	}
	return all.names, nil
}

// Lacks is run.Uneven's.
func (j *joined) Lacks(key string) (func(part int) bool, error) {
	all, err := j.keys()
	if err != nil || all.lacking[key] == nil {
		return nil, err
	}
	return func(part int) bool { run, _ := j.locate(part); return all.lacking[key][run] }, nil
}

// Index passes over the runs that have no such group. To the others' files its absence is damage.
func (j *joined) Index(group string) (*index.Index, error) {
	return j.index(group, func(part int) (bool, error) {
		run, _ := j.locate(part)
		if slices.Contains(j.runs[run].groups, group) {
			return true, nil
		}
		keys, err := j.runs[run].Keys() // a group may be left out of the source list
		if fault.IsMalformed(err) {
			return true, nil
		}
		return slices.ContainsFunc(keys, func(key string) bool { return j.GroupOf(key) == group }), err
	})
}

// Intact is run.Salvager's.
func (j *joined) Intact(name string) (*index.Index, error) {
	x, err := j.Index(j.GroupOf(name))
	if err != nil {
		return nil, err
	}
	k, err := j.key(name)
	if err != nil {
		return nil, err
	}
	lacks, err := j.Lacks(name)
	if err != nil {
		return nil, err
	}
	return j.intact(x.Without(lacks), k, k.first.path)
}
