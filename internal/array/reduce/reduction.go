package reduce

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"runfs/internal/array"
	"runfs/internal/work"
)

// A reduction takes each group of entries to one, and some axes of the entries to none.
type reduction struct {
	values, gaps array.Array
	marked       array.Marking
	dtype        array.DType // of the input, which values may widen
	id           work.ID
	name         string
	needs        needs
	binning      *binning // may be nil
	reduced      []bool   // for each axis of an entry
	kept         []int64  // an entry's shape, with 1 for those
	groupCount   int64
	groups       func() *Groups
	plan         func() plan
}

func needsOf(s Statistic) needs {
	extreme, spread := s == Min || s == Max, s == Std || s == everything
	return needs{sums: !extreme, spread: spread, extremes: extreme || spread, most: 1}
}

func (in Input) reduction(s Statistic, axes []int, groupCount int64, groups func() *Groups, by *binning) *reduction {
	r := &reduction{
		values: in.Values, gaps: in.Gaps, marked: in.Marked, dtype: in.Values.DType(), needs: needsOf(s), binning: by,
		groupCount: groupCount, groups: groups, id: in.ID.With(fmt.Sprint(s, axes)), name: fmt.Sprintf("the %s of %s", s, in.Title),
	}
	switch single := (array.DType{Kind: array.Float, Size: 4}); {
	case in.Weights != nil:
		r.values, r.marked, r.needs.weights = &pairs{in.Values, in.Weights, in.Marked}, array.Marking{}, true
	case r.dtype.Kind == array.Float && r.dtype.Size == 2 && s != histogram:
		r.values, r.marked = array.Convert(r.values, single), r.marked.As(single)
	}
	for i, extent := range in.Values.Shape() {
		reduced := slices.Contains(axes, i)
		if reduced {
			r.needs.most, extent = r.needs.most*extent, 1
		}
		if i > 0 {
			r.reduced, r.kept = append(r.reduced, reduced), append(r.kept, extent)
		}
	}
	r.plan = sync.OnceValue(r.makePlan)
	return r
}

// ofResults drops the reduced axes from the extents of an entry's axes, and puts one for the groups first.
func (r *reduction) ofResults(groups int64, extents []int64) []int64 {
	shape := []int64{groups}
	for i, extent := range extents {
		if !r.reduced[i] {
			shape = append(shape, extent)
		}
	}
	return shape
}

func (r *reduction) array(s Statistic) array.Array {
	results := &reduced{r, s, r.ofResults(r.groupCount, r.kept)}
	if s == Min || s == Max {
		return array.Convert(results, r.dtype)
	}
	return results
}

// reduced is one statistic of a reduction, with an axis of groups.
type reduced struct {
	*reduction
	statistic Statistic
	shape     []int64
}

func (a *reduced) Shape() []int64 { return a.shape }

func (a *reduced) DType() array.DType {
	switch s := a.statistic; {
	case a.binning != nil:
		return array.DType{Kind: array.Void, Size: 8 * int(a.binning.Len())}
	case a.needs.weights && s == Sum:
		return array.Float64
	case a.needs.weights:
		return s.DType(widened(a.dtype))
	default:
		return s.DType(a.values.DType())
	}
}

func (a *reduced) Read(ctx context.Context, first int64, dst []byte) error {
	size := int64(a.DType().Size)
	for len(dst) > 0 {
		s := a.shareAt(first, int64(len(dst))/size)
		p, err := a.finished(ctx, s)
		if err != nil {
			return err
		}
		inGroup := array.Count(a.kept)
		group, end := first/inGroup, s.endGroup
		if s.results < inGroup { // the group's next tile comes before the next group
			end = group + 1
		}
		at := (group-s.firstGroup)*s.results + first%inGroup - s.tileStart
		n := min(int64(len(dst))/size, (end-s.firstGroup)*s.results-at)
		if err := p.totals.results(a.statistic, int(at), dst[:n*size]); err != nil {
			return err
		}
		first, dst = first+n, dst[n*size:]
	}
	return nil
}

// Slice reduces only what lies under a part of each group's results.
func (a *reduced) Slice(region array.Region) array.Array {
	if region[1:].Len() == array.Count(a.kept) {
		return nil
	}
	part, under, rest := *a.reduction, array.Whole(a.values.Shape()), region[1:]
	part.kept = slices.Clone(part.kept)
	for i, reduced := range part.reduced {
		if !reduced {
			under[i+1], part.kept[i], rest = rest[0], rest[0].Count, rest[1:]
			under[i+1].Dropped = false
		}
	}
	part.values, part.id, part.plan = array.Slice(part.values, under), part.id.With(fmt.Sprint(under)), sync.OnceValue(part.makePlan)
	if part.gaps != nil {
		part.gaps = array.Slice(part.gaps, under)
	}
	shape := part.ofResults(part.groupCount, part.kept)
	groups := array.Slice(&reduced{&part, a.statistic, shape}, slices.Concat(region[:1], array.Whole(shape[1:])))
	return array.Reshape(groups, region.Shape())
}

// Chunks says what results cost, so that whatever reads them asks for little at a time.
func (a *reduced) Chunks() array.Chunks {
	return array.Chunks{Shape: a.ofResults(a.groupsInChunk(), a.plan().tile), Bytes: int64(min(a.bytesUnderTile(), 1<<40))}
}
