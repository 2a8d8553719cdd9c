package hdf

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
)

// planner turns stored mappings into ones of fixed size. An unlimited mapping takes as much as
// its sources have now, and the extent follows the longest, as in libhdf5's default view.
type planner struct {
	dataset *Dataset
	nesting

	mappings []*mapping
	whole    []*mapping // those that target all of the extent
	absent   []absence
	least    [format.MaxRank]int64 // what the mappings need of each axis
	grows    [format.MaxRank]bool
}

// absence is the rest of an unlimited mapping, from its first source that is missing. Other
// mappings may stretch the extent over it, and then it must not read as the fill value.
type absence struct {
	*mapping
	pattern []format.Pattern
	axis    int
	stored  format.Mapping
	block   int // the number of the missing source
}

func (p *planner) add(order int, stored format.Mapping) error {
	if err := p.spend(stepsToPlan); err != nil {
		return err
	}
	if stored.Virtual.Kind == format.SelectHyperslab && stored.Virtual.Rank != len(p.dataset.stored.Space.Shape) {
		return format.Damaged("it differs from the dataset in rank")
	}
	if err := cmp.Or(checkPattern(stored.Virtual), checkPattern(stored.Source)); err != nil {
		return err
	}
	m := &mapping{Source: expand(stored, 0), order: order}
	axis, sourceAxis := unlimitedAxis(stored.Virtual), unlimitedAxis(stored.Source)
	if sourceAxis >= 0 {
		if axis < 0 {
			return format.Damaged("its source is unlimited, but its target is not")
		}
		return p.addGrowing(m, stored, axis, sourceAxis)
	}
	var err error
	if m.from, err = newSelection(stored.Source); err != nil {
		return err
	}
	if axis >= 0 {
		return p.addSeries(*m, stored, axis)
	}
	if m.target, err = newSelection(stored.Virtual); err != nil {
		return err
	}
	p.keep(m)
	return nil
}

func (p *planner) keep(m *mapping) {
	p.mappings = append(p.mappings, m)
	if m.target == nil {
		p.whole = append(p.whole, m)
		return
	}
	for k, end := range m.target.Ends() {
		p.least[k] = max(p.least[k], end)
	}
}

// addGrowing adds a mapping that is as long as its one source.
func (p *planner) addGrowing(m *mapping, stored format.Mapping, axis, sourceAxis int) error {
	source, err := p.dataset.source(m.Source, p.nesting)
	if err != nil {
		return p.addAbsence(absence{mapping: m, pattern: stored.Virtual.Pattern, axis: axis}, err)
	}
	if len(source.extent) != stored.Source.Rank {
		return format.Damaged("it differs from its source in rank")
	}
	from, target := newProduct(stored.Source.Pattern), newProduct(stored.Virtual.Pattern)
	n := from[sourceAxis].Below(source.extent[sourceAxis])
	m.from, m.target = shortened(from, sourceAxis, n), shortened(target, axis, n)
	p.grows[axis] = true
	p.keep(m)
	return nil
}

// addSeries adds a mapping for each block whose numbered source exists, up to the first that does not.
func (p *planner) addSeries(template mapping, stored format.Mapping, axis int) error {
	rest := slices.Clone(stored.Virtual.Pattern)
	if rest[axis].Count != format.Unlimited || expand(stored, 0) == expand(stored, 1) {
		return format.Damaged("its target is unlimited, but its source is neither unlimited nor numbered")
	}
	for block := 0; ; block++ {
		m := template
		m.Source = expand(stored, block)
		if _, err := p.dataset.source(m.Source, p.nesting); err != nil {
			return p.addAbsence(absence{&m, rest, axis, stored, block}, err)
		}
		m.target = shortened(newProduct(rest), axis, rest[axis].Block)
		p.keep(&m)
		rest[axis].Start = saturate.Add(rest[axis].Start, rest[axis].Stride)
	}
}

func (p *planner) addAbsence(a absence, cause error) error {
	if !errors.Is(cause, errMissing) {
		return cause // the source may exist, so the extent is unknown
	}
	a.missing, a.target, p.grows[a.axis] = cause, shortened(newProduct(a.pattern), a.axis, 0), true
	p.keep(a.mapping)
	p.absent = append(p.absent, a)
	return nil
}

func (p *planner) extent() []int64 {
	extent := slices.Clone(p.dataset.stored.Extent)
	for k := range extent {
		if p.grows[k] {
			extent[k] = p.least[k]
		}
	}
	return extent
}

// finish sizes the mappings that depend on the extent.
func (p *planner) finish(extent []int64) []*mapping {
	for _, m := range p.whole {
		m.target = slab.All(extent)
	}
	for _, a := range p.absent {
		target := newProduct(a.pattern)
		a.target = shortened(target, a.axis, target[a.axis].Below(extent[a.axis]))
	}
	return p.mappings
}

// expand puts a block's number for %b in the names of a source, and % for %%.
func expand(m format.Mapping, block int) Source {
	if !strings.Contains(m.File, "%") && !strings.Contains(m.Path, "%") {
		return Source{m.File, m.Path}
	}
	names := strings.NewReplacer("%%", "%", "%b", strconv.Itoa(block))
	return Source{names.Replace(m.File), names.Replace(m.Path)}
}

func isUnlimited(p format.Pattern) bool {
	return p.Count == format.Unlimited || p.Block == format.Unlimited
}

func unlimitedAxis(s format.Selection) int { return slices.IndexFunc(s.Pattern, isUnlimited) }

func checkPattern(s format.Selection) error {
	for k, p := range s.Pattern {
		several := p.Count > 1 || p.Count == format.Unlimited
		if isUnlimited(p) && k != unlimitedAxis(s) || several && (p.Block < 1 || p.Stride < p.Block) {
			return format.Damaged("a selection's blocks overlap, or it has two unlimited axes")
		}
	}
	return nil
}

// newSelection converts a limited selection. It returns nil for one of everything.
func newSelection(s format.Selection) (slab.Selection, error) {
	switch {
	case s.Kind == format.SelectAll:
		return nil, nil //nolint:nilnil // How much that is depends on an extent that is not known yet.
	case s.Pattern != nil:
		return newProduct(s.Pattern), nil
	case len(s.Corners) == 0:
		return slab.All([]int64{0}), nil
	}
	selection, err := slab.Union(s.Rank, s.Corners)
	if err != nil {
		return nil, format.Damaged("%v", err)
	}
	return selection, nil
}

// newProduct gives an unlimited axis a saturated length.
func newProduct(pattern []format.Pattern) slab.Product {
	product := make(slab.Product, len(pattern))
	for k, p := range pattern {
		count, block := saturate.Int(uint64(p.Count)), saturate.Int(uint64(p.Block))
		product[k] = slab.Blocks(p.Start, p.Stride, block, saturate.Mul(count, block))
	}
	return product
}

func shortened(p slab.Product, axis int, n int64) slab.Product {
	p[axis] = slab.Blocks(p[axis].Start, p[axis].Stride, p[axis].Block, n)
	return p
}
