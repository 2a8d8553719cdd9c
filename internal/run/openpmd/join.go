package openpmd

import (
	"cmp"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/run"
	"runfs/internal/work"
)

// Join is run.Joiner's. A joined source is one with the iterations of all.
func (s *source) Join(_ work.ID, all []run.Backend) run.Backend {
	series := run.BackendsAs[interface{ own() *source }](all)
	if series == nil {
		return nil
	}
	joined := &source{name: s.name, cache: s.cache, seriesOf: map[*iteration]int{}}
	for i, one := range series {
		for _, it := range one.own().iterations {
			joined.iterations, joined.seriesOf[it] = append(joined.iterations, it), i
		}
	}
	slices.SortFunc(joined.iterations, func(a, b *iteration) int { return cmp.Compare(a.number, b.number) })
	if s.name != meshes {
		return species{joined}
	}
	return joined
}

func (s *source) own() *source { return s }

// joinedKey is a key whose series may differ in their units.
type joinedKey struct {
	*key
	source *source
	units  map[int]string // of each series
}

// partsOf reads the units of a joined source's key, once for each series.
func (s *source) partsOf(k *key) (run.Parts, error) {
	if s.seriesOf == nil {
		return k, nil
	}
	joined := joinedKey{k, s, map[int]string{}}
	for part, c := range k.parts {
		series := s.seriesOf[s.iterations[part]]
		if _, known := joined.units[series]; known || c == nil {
			continue
		}
		description, err := c.describe()
		if err != nil && !fault.IsMalformed(err) {
			return nil, err
		}
		joined.units[series] = description.Units
	}
	return joined, nil
}

func (k joinedKey) Form(part int) run.Form {
	form := k.key.Form(part)
	if part == index.NoPart {
		part = slices.Index(k.parts, k.first)
	}
	form.RunUnits = k.units[k.source.seriesOf[k.source.iterations[part]]]
	return form
}
