package convention

import (
	"cmp"
	"context"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/labelled"
)

// variable is a plain dataset of integers or floats, whose meaning is being worked out.
type variable struct {
	*reader
	*Place
	ctx        context.Context
	stored     *h5.Dataset
	attributes h5.Attributes
	shape      []int64 // of a whole stack, if it stands for one
}

// Entries is the dataset at the place as a plain file shows it: marked, with its physical values, and with its axes.
func (p *Place) Entries(ctx context.Context, d *h5.Dataset) (labelled.Entries, error) {
	r := new(reader)
	e := r.values(ctx, p, d)
	if e.Values != nil {
		e.Axes = r.axes(ctx, p, e.Values.Shape())
	}
	return e, r.err
}

// Read is Entries for a dataset that is not open yet.
func (p *Place) Read(ctx context.Context) (labelled.Entries, error) {
	d, err := p.File.DatasetOf(p.Object)
	if err != nil {
		return labelled.Entries{}, err
	}
	return p.Entries(ctx, d)
}

func (r *reader) values(ctx context.Context, p *Place, d *h5.Dataset) labelled.Entries {
	e := d.Entries()
	if empty := r.matlabEmpty(ctx, p, d); empty != nil {
		e.Values, e.Element = empty, nil
		return e
	}
	return r.interpret(ctx, p, d, e)
}

// Stack is Entries for members of the group at the place, which have been joined.
func (p *Place) Stack(ctx context.Context, s h5.Stack) (labelled.Entries, error) {
	if len(s.Stored.Datasets) == 0 {
		return s.Entries, nil
	}
	r := new(reader)
	var first labelled.Entries
	var firstPlace *Place
	for i, d := range s.Stored.Datasets {
		member := r.stacked(p.Child(s.Names[i], d.HDF.Object()))
		if r.matlabEmpty(ctx, member, d) != nil {
			return first, fault.New(fault.ErrInvalid, "%q is an empty MATLAB array", s.Names[i])
		}
		if i == 0 {
			first, firstPlace = r.interpret(ctx, member, d, r.checkImageCount(ctx, s, member).Entries), member
		} else if !r.isScaledAlike(ctx, firstPlace, member) {
			return first, cmp.Or(r.err, fault.New(fault.ErrInvalid, "%q and %q differ in their scaling factor or offset", s.Names[0], s.Names[i]))
		}
	}
	return first, r.err
}

// stacked is the place that gives a stack's member its meaning: that of a soft link's target, unless the link is one of a detector's frames.
func (r *reader) stacked(link *Place) *Place {
	if target := r.open(link.Parent, link.Name); target != nil && target.Parent != link.Parent && !r.isFrames(link) {
		return target
	}
	return link
}

// interpret marks and unpacks values that are stored as those of a dataset are.
func (r *reader) interpret(ctx context.Context, p *Place, d *h5.Dataset, e labelled.Entries) labelled.Entries {
	if !canHaveMarks(e.Values) {
		return e
	}
	v := &variable{r, p, ctx, d, r.attributes(p), e.Values.Shape()}
	packing := v.packing(e.Label)
	e.Marks = findMarks(e.Values, v.readAs(), subject{variable: v})
	if e.Marks == nil && packing.IsPacked {
		e.Marks = &labelled.Marks{Stored: e.Values, By: array.Marking{Type: v.readAs()}}
	}
	return e.WithPacking(packing)
}
