package adios

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"

	"runfs/bp"
	"runfs/internal/fault"
	"runfs/internal/parallel"
)

const (
	maxOutlineBytes = 1 << 30
	// stepsAtOnce are read side by side, and then lose what they have in common.
	stepsAtOnce = 64
)

// Outline is what every step of a dataset has, without the blocks. Those are found when a variable is read.
type Outline struct {
	Steps []Step
	// Attributes has the values that each attribute has had.
	Attributes map[string]Timeline
	// Cut is why later steps are lost, or nil. None counts after one that cannot be read,
	// since the attributes that it set would be wrong in them.
	Cut error

	weight int64
}

// Step is the variables of one, by name. Steps share those that are alike.
type Step []*bp.Variable

// Variable is nil if the step has none of that name.
func (s Step) Variable(name string) *bp.Variable {
	if i, found := s.find(name); found {
		return s[i]
	}
	return nil
}

func (s Step) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s, name, func(v *bp.Variable, name string) int { return cmp.Compare(v.Name, name) })
}

// Timeline is the changes of an attribute, of which there is at least one.
type Timeline []change

type change struct {
	step  int
	value Attribute
}

// At is nil before the first step that set it.
func (t Timeline) At(step int) *Attribute {
	if later := sort.Search(len(t), func(i int) bool { return t[i].step > step }); later > 0 {
		return &t[later-1].value
	}
	return nil
}

// First is nil if there is no such attribute.
func (t Timeline) First() *Attribute {
	if len(t) == 0 {
		return nil
	}
	return &t[0].value
}

// Outline reads all the metadata that neither the index cache nor an earlier handle has seen, once.
func (f *File) Outline() (*Outline, error) {
	f.outlining.Lock()
	defer f.outlining.Unlock()
	if f.outline != nil {
		return f.outline, nil
	}
	ctx, earlier := context.Background(), f.earlier
	f.earlier = nil
	d, err := f.dataset(ctx)
	if err != nil {
		return nil, err
	}
	o := &Outline{Attributes: map[string]Timeline{}, weight: d.Weight()}
	if earlier != nil && earlier.isContinuedBy(ctx, d) {
		o.inherit(earlier.outline)
	}
	if err := o.extend(ctx, d); err != nil {
		return nil, err
	}
	if o.Cut = cmp.Or(o.Cut, d.Cut); o.Cut != nil && len(o.Steps) == 0 {
		return nil, o.Cut
	}
	f.outline = o
	f.keep()
	return o, nil
}

// isContinuedBy reports whether d is this dataset with more steps, and not another in its place.
func (f *File) isContinuedBy(ctx context.Context, d *bp.Dataset) bool {
	f.outlining.Lock()
	known := f.outline
	f.outlining.Unlock()
	// A closed dataset that has changed without gaining a step was tampered with.
	if known == nil || len(known.Steps) == 0 || len(known.Steps) > d.Steps() || len(known.Steps) == d.Steps() && !f.active || f.parts.confirm() != nil {
		return false
	}
	last := len(known.Steps) - 1
	now, err := d.Outline(ctx, last)
	differs := func(a bp.Attribute) bool { return !attributeOf(a).equal(known.Attributes[a.Name].At(last)) }
	same := func(then *bp.Variable, now bp.Variable) bool { return sameVariable(then, &now) }
	return err == nil && slices.EqualFunc(known.Steps[last], now.Variables, same) && !slices.ContainsFunc(now.Attributes, differs)
}

// inherit clips what it shares, so that appending copies it.
func (o *Outline) inherit(earlier *Outline) {
	o.Steps, o.weight = slices.Clip(earlier.Steps), earlier.weight
	for name, timeline := range earlier.Attributes {
		o.Attributes[name] = slices.Clip(timeline)
	}
}

func (o *Outline) extend(ctx context.Context, d *bp.Dataset) error {
	for len(o.Steps) < d.Steps() {
		first := len(o.Steps)
		found := make([]bp.Outline, min(stepsAtOnce, d.Steps()-first))
		failures := make([]error, len(found))
		err := parallel.Each(ctx, len(found), func(i int) error {
			if found[i], failures[i] = d.Outline(ctx, first+i); fault.IsMalformed(failures[i]) {
				return nil
			}
			return failures[i]
		})
		if err != nil {
			return err
		}
		for i, step := range found {
			if o.Cut = failures[i]; o.Cut != nil {
				return nil
			}
			o.add(step)
		}
		if o.weight > maxOutlineBytes {
			return fault.New(fault.ErrTooLarge, "%s: the names, shapes and attributes of its steps take more than %d bytes", d.Name, maxOutlineBytes)
		}
	}
	return nil
}

func (o *Outline) add(found bp.Outline) {
	var before Step
	if len(o.Steps) > 0 {
		before = o.Steps[len(o.Steps)-1]
	}
	step := make(Step, len(found.Variables))
	for i, v := range found.Variables {
		known := before.Variable(v.Name)
		step[i] = known
		if known != nil && sameVariable(known, &v) {
			continue
		}
		step[i] = &v
		if known != nil {
			v.Name = known.Name
		} else {
			o.weight += int64(len(v.Name))
		}
		o.weight += int64(112 + 8*len(v.Shape) + len(v.Value))
	}
	o.weight += 96
	if slices.Equal(step, before) {
		step = before
	} else {
		o.weight += int64(8 * len(step))
	}
	for _, a := range found.Attributes {
		o.set(a.Name, change{len(o.Steps), attributeOf(a)})
	}
	o.Steps = append(o.Steps, step)
}

func (o *Outline) set(name string, c change) {
	timeline := o.Attributes[name]
	if c.value.equal(timeline.At(c.step)) {
		return
	}
	o.weight += 96 + c.value.weight()
	if timeline == nil {
		o.weight += int64(64 + len(name))
	}
	o.Attributes[name] = append(timeline, c)
}

func sameVariable(a, b *bp.Variable) bool {
	if a.Err != nil || b.Err != nil {
		return a.Err != nil && b.Err != nil && a.Err.Error() == b.Err.Error()
	}
	return a.Name == b.Name && a.Kind == b.Kind && a.Type == b.Type && slices.Equal(a.Shape, b.Shape) && bytes.Equal(a.Value, b.Value)
}
