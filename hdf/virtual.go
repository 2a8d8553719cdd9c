package hdf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"runfs/cache"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
)

// Source is a dataset that a virtual dataset maps.
type Source struct {
	File, Path string // as stored, with patterns expanded; File is "." for the same file
}

// virtual is the plan of a virtual dataset: its extent, and mappings of fixed size. Sources are
// never opened within a load from the cache, where a cycle would deadlock.
type virtual struct {
	extent   []int64
	mappings []*mapping // by first
	absent   []absence
}

type mapping struct {
	Source
	order   int
	target  slab.Selection
	from    slab.Selection // nil for all of the source
	fromEnd []int64        // from.Ends()
	missing error          // set if the source was absent when the extent was worked out

	first, end int64 // the bounds of target, as flat offsets
	reach      int64 // the greatest end of this mapping and those before it
}

type virtualKey struct{ descriptionKey }

// virtualSpec has the plan, or the stored mappings if the plan depends on the sources.
type virtualSpec struct {
	plan      *virtual
	unlimited []format.Mapping
}

func (d *Dataset) planVirtual(n nesting) (*virtual, error) {
	s := d.stored.Source
	spec, err := cache.Load(s.Cache, cache.Metadata, virtualKey{descriptionKey{s.ID, d.object.addr}}, func() (virtualSpec, int64, error) {
		stored, cost, err := s.Mappings(&d.stored.Layout)
		if err != nil || slices.ContainsFunc(stored, func(m format.Mapping) bool { return unlimitedAxis(m.Virtual) >= 0 }) {
			return virtualSpec{unlimited: stored}, cost, err
		}
		plan, err := d.newVirtual(stored, newNesting(0))
		return virtualSpec{plan: plan}, cost, err
	})
	if err != nil || spec.plan != nil {
		return spec.plan, err
	}
	return d.newVirtual(spec.unlimited, n)
}

func (d *Dataset) newVirtual(stored []format.Mapping, n nesting) (*virtual, error) {
	p := planner{dataset: d, nesting: n}
	for order, m := range stored {
		if err := p.add(order, m); err != nil {
			return nil, fmt.Errorf("mapping %d: %w", order, err)
		}
	}
	v := &virtual{extent: p.extent(), absent: p.absent}
	if _, err := extentOf(format.Dataspace{Shape: v.extent}); err != nil {
		return nil, err
	}
	for _, m := range p.finish(v.extent) {
		if m.target.Len() == 0 {
			continue
		}
		if !fits(m.target.Ends(), v.extent, 0) {
			return nil, format.Damaged("mapping %d lies outside the extent", m.order)
		}
		m.first, _ = m.target.Run(v.extent, 0)
		last, _ := m.target.Run(v.extent, m.target.Len()-1)
		m.end = last + 1
		if m.from != nil {
			m.fromEnd = m.from.Ends()
		}
		v.mappings = append(v.mappings, m)
	}
	slices.SortFunc(v.mappings, func(a, b *mapping) int { return cmp.Compare(a.first, b.first) })
	var reach int64
	for _, m := range v.mappings {
		reach = max(reach, m.end)
		m.reach = reach
	}
	return v, nil
}

// fits reports whether a shape holds a selection with these ends, on the axes from one on.
func fits(ends, shape []int64, from int) bool {
	if len(ends) != len(shape) {
		return false
	}
	for k := from; k < len(ends); k++ {
		if ends[k] > shape[k] {
			return false
		}
	}
	return true
}

// within lists, in the file's order, the mappings with an element between two flat offsets.
// It also counts those that it looked at.
func (v *virtual) within(first, end int64) (found []*mapping, examined int64) {
	start := sort.Search(len(v.mappings), func(i int) bool { return v.mappings[i].reach > first })
	for _, m := range v.mappings[start:] {
		if m.first >= end {
			break
		}
		examined++
		if m.end > first && m.target.Below(v.extent, first) < m.target.Below(v.extent, end) {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b *mapping) int { return cmp.Compare(a.order, b.order) })
	return found, examined
}

// Sources lists, in mapping order and each once, the sources under rows lo up to hi of a
// virtual dataset's first axis (all of them for a scalar). It opens no file.
func (d *Dataset) Sources(lo, hi int64) ([]Source, error) {
	if d.virtual == nil || saturate.Product(d.extent) == 0 {
		return nil, nil
	}
	rows, rowLen := d.extent[0], saturate.Product(d.extent[1:])
	if len(d.stored.Space.Shape) == 0 {
		lo, hi = 0, 1
	}
	mappings, _ := d.virtual.within(min(max(lo, 0), rows)*rowLen, min(max(hi, 0), rows)*rowLen)
	var sources []Source
	seen := map[Source]bool{}
	for _, m := range mappings {
		if !seen[m.Source] {
			sources, seen[m.Source] = append(sources, m.Source), true
		}
	}
	return sources, nil
}

// source opens one of a virtual dataset's sources. One that is absent is errMissing.
func (d *Dataset) source(name Source, n nesting) (*Dataset, error) {
	kept, ok := d.sources.Load(name)
	if !ok {
		source, err := d.openSource(name, n)
		if err != nil {
			return nil, missingAsDamage(err)
		}
		kept, _ = d.sources.LoadOrStore(name, source)
	}
	source, _ := kept.(*Dataset)
	return source.WithContext(d.stored.Source.Context()), nil
}

func (d *Dataset) openSource(name Source, n nesting) (*Dataset, error) {
	inner, err := n.deeper()
	if err == nil {
		err = n.spend(stepsToOpen)
	}
	if err != nil {
		return nil, err
	}
	var o *Object
	if file := d.object.file; name.File == "." {
		o, err = file.Root()
	} else {
		o, err = otherRoot(name.File, file.openSource)
	}
	if err == nil {
		o, err = o.Open(name.Path)
	}
	if err != nil {
		return nil, err
	}
	return o.dataset(inner)
}

// CheckSources is the error that reading all of a virtual dataset would first meet in a source's
// absence, extent or type, or else names a missing source that makes the dataset too short. It reads
// no values, and is nil for any other dataset.
func (d *Dataset) CheckSources() error {
	if d.virtual == nil {
		return nil
	}
	for _, m := range d.virtual.mappings {
		r := virtualRead{dataset: d, nesting: newNesting(0)}
		source, err := r.open(m)
		if err == nil && source.from.Ends()[0] > source.dataset.extent[0] {
			err = errBeyondSource(source.dataset)
		}
		if err != nil {
			return d.object.failure(fmt.Errorf("source %s in %s: %w", m.Path, m.File, err))
		}
	}
	for _, a := range d.virtual.absent {
		if err := d.checkEnd(a); err != nil {
			return d.object.failure(fmt.Errorf("source %s in %s: %w", a.Path, a.File, err))
		}
	}
	return nil
}

// numbersProbed is how far beyond a missing numbered source others are looked for.
const numbersProbed = 100

// checkEnd is nil if an absence is only the end of a mapping's numbered sources.
func (d *Dataset) checkEnd(a absence) error {
	if a.block == 0 {
		return fmt.Errorf("%w, so its mapping has no data", a.missing)
	}
	for block := a.block + 1; block <= a.block+numbersProbed; block++ {
		later := expand(a.stored, block)
		if _, err := d.source(later, newNesting(0)); !errors.Is(err, errMissing) {
			return fmt.Errorf("%w, so %s in %s and all after it are left out", a.missing, later.Path, later.File)
		}
	}
	return nil
}
