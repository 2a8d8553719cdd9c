package exdf

import (
	"context"
	"maps"
	"slices"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
)

type intactKey formKey

// Intact is run.Salvager's. It opens the key's dataset in every file that has rows.
func (s *source) Intact(name string) (*index.Index, error) {
	x, err := s.Index(s.GroupOf(name))
	if err != nil {
		return nil, err
	}
	k, err := s.key(name)
	if err != nil {
		return nil, err
	}
	return s.intact(x, k, k.path)
}

func (s *source) intact(x *index.Index, k run.Parts, path string) (*index.Index, error) {
	short, err := cache.Load(s.cache(), cache.Metadata, intactKey{s.id, path}, func() (map[int]index.Length, int64, error) {
		short, err := shortParts(k, path, x.Ends())
		return short, int64(len(path) + 512*len(short)), err
	})
	return x.Within(short), err
}

// shortParts finds the parts that end before they should. One that cannot be opened has no rows.
func shortParts(k run.Parts, path string, ends map[int]int64) (map[int]index.Length, error) {
	parts := slices.Collect(maps.Keys(ends))
	lengths := make([]index.Length, len(parts))
	err := parallel.Each(context.Background(), len(parts), func(i int) error {
		switch rows, err := k.Open(parts[i]); {
		case fault.IsLasting(err):
			lengths[i].Cause = err
		case err != nil:
			return err
		case rows.Shape()[0] < ends[parts[i]]:
			lengths[i] = index.Length{Rows: rows.Shape()[0], Cause: k.File(parts[i]).Damaged(
				"the index points past the data: %s has %d rows, and %d are needed", path, rows.Shape()[0], ends[parts[i]])}
		}
		return nil
	})
	short := map[int]index.Length{}
	for i, length := range lengths {
		if length.Cause != nil {
			short[parts[i]] = length
		}
	}
	return short, err
}
