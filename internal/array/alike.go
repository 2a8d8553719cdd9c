package array

import "context"

// Uniform is an array that knows, without being read, where one element repeats: the fill value
// in storage that was never written, for one. Unlike a hole, that element need not be zero.
type Uniform interface {
	// Alike returns a position after first. The elements up to there are all alike, or else
	// nothing is known of them.
	Alike(ctx context.Context, first int64) (end int64, alike bool, err error)
}

// Alike is Uniform.Alike for any array.
func Alike(ctx context.Context, a Array, first int64) (end int64, alike bool, err error) {
	if uniform, ok := a.(Uniform); ok {
		return uniform.Alike(ctx, first)
	}
	return Len(a), false, nil
}

func (c *constant) Alike(context.Context, int64) (int64, bool, error) { return Len(c), true, nil }
func (z zeros) Alike(context.Context, int64) (int64, bool, error)     { return Len(z), true, nil }

func (r *reshaped) Alike(ctx context.Context, first int64) (int64, bool, error) {
	return Alike(ctx, r.Array, first)
}

func (c *converted) Alike(ctx context.Context, first int64) (int64, bool, error) {
	return Alike(ctx, c.Array, first)
}

// Alike covers holes too, since zero may be changed to something else.
func (m *mapped) Alike(ctx context.Context, first int64) (int64, bool, error) {
	if Density(m.source) == 1 {
		return Alike(ctx, m.source, first)
	}
	if data, err := Next(ctx, m.source, first, false); err != nil || data > first {
		return data, true, err
	}
	hole, err := Next(ctx, m.source, first, true)
	return max(hole, first+1), false, err
}

func (f *filled) Alike(ctx context.Context, first int64) (int64, bool, error) {
	gapsEnd, alike, err := Alike(ctx, f.gaps, first)
	if err != nil || !alike {
		return gapsEnd, false, err
	}
	end, alike, err := Alike(ctx, f.Array, first)
	return min(end, gapsEnd), alike, err
}

// Alike leaves out layers with short entries, which are cheaper to read than to ask one by one.
func (s *stacked) Alike(ctx context.Context, first int64) (int64, bool, error) {
	if s.layerLen < shortestExtent/8 {
		return Len(s), false, nil
	}
	layer, position, n, _ := s.find(first, s.layerLen)
	end, alike, err := Alike(ctx, layer, position)
	return first + min(n, end-position), alike, err
}

// Alike does not join stretches, as locate would: an irregular index has many.
func (g *gathered) Alike(ctx context.Context, first int64) (int64, bool, error) {
	entry := first / g.entryLen
	count := min(g.parts.Stretch(entry).Count, g.shape[0]-entry)
	part, position, s, err := g.locate(first, (entry+count)*g.entryLen-first)
	if err != nil {
		return 0, false, err
	}
	end, alike, err := Alike(ctx, part, position)
	return s.entryAt(end, entry, g.entryLen), alike, err
}

// entryAt is the first position, in a stretch that starts at an entry, which lies at or after one in its part.
func (s Stretch) entryAt(inPart, entry, entryLen int64) int64 {
	rows, inRow := inPart/entryLen-s.Row, inPart%entryLen
	passed := rows / s.Step
	if rows%s.Step != 0 {
		passed, inRow = passed+1, 0
	}
	if passed >= s.Count {
		passed, inRow = s.Count, 0
	}
	return (entry+passed)*entryLen + inRow
}

func (e *either) Alike(ctx context.Context, first int64) (int64, bool, error) {
	return (&filled{Array: e.Array, gaps: e.other}).Alike(ctx, first)
}
