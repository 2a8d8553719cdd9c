package openpmd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

const energy, momentum, mass, weighting = "energy", "momentum", "mass", "weighting"

func ofRecord(record string) func(key string) bool {
	return func(key string) bool { return key == record || strings.HasPrefix(key, record+".") }
}

// Derives is run.Deriver.Derives.
func (s species) Derives(name string) (bool, error) {
	if name != energy {
		return false, nil
	}
	keys, err := s.Keys()
	return slices.ContainsFunc(keys, ofRecord(momentum)) && slices.Contains(keys, mass) && !slices.ContainsFunc(keys, ofRecord(energy)), err
}

// Key adds energy to the stored keys.
func (s species) Key(name string) (run.Key, error) {
	if derived, _ := s.Derives(name); derived {
		return s.energy()
	}
	return s.source.Key(name)
}

// Index adds that of energy.
func (s species) Index(group string) (*index.Index, error) {
	if derived, _ := s.Derives(group); !derived {
		return s.source.Index(group)
	}
	k, err := s.energy()
	if err != nil {
		return nil, err
	}
	return k.index, nil
}

// energyKey is the kinetic energy of one real particle. Its parts are those of the species.
type energyKey struct {
	index *index.Index
	parts map[int]kinetic
	// refusals has the parts whose records do not say how to get from a macroparticle to a real one.
	refusals map[int]error
}

// records is the keys that energies are made of, in one iteration.
type records struct {
	span index.Span
	keys map[string]labelled.Entries
}

type energyCacheKey struct{ source *source }

// energy opens the records of every iteration, and reads no values.
func (s species) energy() (*energyKey, error) {
	return cache.Load(s.cache, cache.Metadata, energyCacheKey{s.source}, func() (*energyKey, int64, error) {
		iterations, lost, err := energyRecords(s.source)
		if err != nil {
			return nil, 0, err
		}
		k := &energyKey{index: &index.Index{}, parts: map[int]kinetic{}, refusals: map[int]error{}}
		for _, name := range slices.Sorted(maps.Keys(lost)) {
			if name != weighting {
				k.index.Lost = cmp.Or(k.index.Lost, lost[name])
			}
		}
		for _, part := range slices.Sorted(maps.Keys(iterations)) {
			if err := k.add(s.name, iterations[part], lost); err != nil {
				return nil, 0, err
			}
		}
		return k, int64(4096 * len(iterations)), nil
	})
}

// energyRecords gives the records by part, and by key why some iteration may lack one.
func energyRecords(s run.Backend) (iterations map[int]records, lost map[string]error, err error) {
	iterations, lost = map[int]records{}, map[string]error{}
	names, err := s.Keys()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		if !ofRecord(momentum)(name) && name != mass && name != weighting {
			continue
		}
		x, err := s.Index(name)
		if err != nil {
			return nil, nil, err
		}
		if x.Lost != nil {
			lost[name] = x.Lost
		}
		for _, span := range x.Spans {
			key, err := s.Key(name)
			if err != nil {
				return nil, nil, err
			}
			all, err := key.Entries((&index.Index{Spans: []index.Span{span}}).All())
			if err != nil {
				return nil, nil, err
			}
			if _, seen := iterations[int(span.Part)]; !seen {
				iterations[int(span.Part)] = records{span, map[string]labelled.Entries{}}
			}
			iterations[int(span.Part)].keys[name] = all[0]
		}
	}
	return iterations, lost, nil
}

// add lists an iteration, or records why its energies cannot be had. It fails only for what may pass.
func (k *energyKey) add(species string, r records, lost map[string]error) error {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(r.keys)), ofRecord(momentum)) {
		return nil
	}
	values, err := newKinetic(r.keys, lost)
	if err != nil {
		err = fmt.Errorf("the energy of %s in iteration %d: %w", species, r.span.Train, err)
	}
	switch {
	case errors.Is(err, fault.ErrInvalid):
		k.refusals[int(r.span.Part)] = err
	case errors.Is(err, fault.ErrUnreadable):
		k.index.Fail(index.Failure{Trains: []uint64{r.span.Train}, Cause: err})
		return nil
	case err != nil:
		return err
	}
	r.span.Count = values.count()
	k.parts[int(r.span.Part)], k.index.Spans = values, append(k.index.Spans, r.span)
	return nil
}

func (k *energyKey) Varies() bool { return false }

// Entries is run.Key.Entries.
func (k *energyKey) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	for _, part := range rows.Parts() {
		if err := k.refusals[part.Part]; err != nil {
			return nil, err
		}
	}
	e := labelled.Entries{
		Values: array.Gather(array.Float64, []int64{rows.Count}, energyRows{rows, k}), Rows: rows,
		Scale: labelled.Scale{HasFactor: true, Factor: electronvoltJoules, Name: "eV"},
		Label: func() (labelled.Label, error) { return labelled.Label{Units: "J"}, nil },
	}
	return []labelled.Entries{e.WithInfo("hdf5_path", nil)}, nil
}

type energyRows struct {
	*index.Rows
	key *energyKey
}

func (r energyRows) Open(part int) (array.Array, error) { return r.key.parts[part], nil }

func (r energyRows) Missing(_ int, row int64) error {
	return fmt.Errorf("there is no particle %d", row)
}
