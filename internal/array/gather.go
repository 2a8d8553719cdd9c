package array

import (
	"context"
	"slices"
	"sync/atomic"
)

// Stretch is Count entries of one part, Step rows apart.
type Stretch struct {
	Part             int
	Row, Step, Count int64
}

// Blank is the Part of entries that are nowhere, and read as zeros.
const Blank = -1

// Parts says where the entries of a gathered array are.
type Parts interface {
	// Stretch says where that entry is, and as many as it can of those after it.
	Stretch(entry int64) Stretch
	// Open returns a part, whose first axis is its rows.
	Open(part int) (Array, error)
	// Missing is the error for a row that lies beyond a part's end.
	Missing(part int, row int64) error
}

// Rows that are at most this far apart are read together with what lies between them.
const (
	nearBytes    = 512
	scratchBytes = 256 << 10
)

type gathered struct {
	header
	parts    Parts
	entryLen int64
	last     atomic.Pointer[openPart]
}

type openPart struct {
	number int
	array  Array
}

// Gather joins rows of several arrays into one, whose first axis is its entries.
func Gather(dtype DType, shape []int64, parts Parts) Array {
	return &gathered{header: header{dtype, shape}, parts: parts, entryLen: Count(shape[1:])}
}

// Slice hands the region of an entry to each part, and steps over the entries itself.
func (g *gathered) Slice(region Region) Array {
	rows, entry := region[0], region[1:]
	narrowed := Gather(g.dtype, slices.Concat([]int64{rows.Count}, entry.Shape()), slicedParts{g.parts, rows, entry})
	if rows.Dropped {
		return Reshape(narrowed, region.Shape())
	}
	return narrowed
}

type slicedParts struct {
	Parts
	rows  Axis
	entry Region
}

func (p slicedParts) Stretch(entry int64) Stretch {
	s := p.Parts.Stretch(p.rows.Start + entry*p.rows.Step)
	if s.Count = (s.Count-1)/p.rows.Step + 1; s.Count > 1 {
		s.Step *= p.rows.Step
	}
	return s
}

func (p slicedParts) Open(part int) (Array, error) {
	a, err := p.Parts.Open(part)
	if err != nil {
		return nil, err
	}
	return SliceEntries(a, p.entry), nil
}

func (g *gathered) open(part int) (Array, error) {
	if last := g.last.Load(); last != nil && last.number == part {
		return last.array, nil
	}
	a, err := g.parts.Open(part)
	if err == nil {
		g.last.Store(&openPart{part, a})
	}
	return a, err
}

// stretch is Parts.Stretch, joined with those that continue it, up to the entry end.
func (g *gathered) stretch(entry, end int64) Stretch {
	s := g.parts.Stretch(entry)
	for s.Step == 1 && entry+s.Count < end {
		next := g.parts.Stretch(entry + s.Count)
		if next.Part != s.Part || next.Step != 1 || next.Row != s.Row+s.Count {
			break
		}
		s.Count += next.Count
	}
	s.Count = min(s.Count, end-entry)
	return s
}

// locate finds the element at first: its part, its position there, and its stretch,
// which is cut to the n elements wanted and to the rows that the part has.
func (g *gathered) locate(first, n int64) (Array, int64, Stretch, error) {
	s := g.stretch(first/g.entryLen, (first+n-1)/g.entryLen+1)
	if s.Part == Blank {
		s.Row, s.Step = 0, 1
		return zeros{header{g.dtype, []int64{s.Count * g.entryLen}}}, first % g.entryLen, s, nil
	}
	part, err := g.open(s.Part)
	if err != nil {
		return nil, 0, s, err
	}
	rows := Len(part) / g.entryLen
	if s.Row >= rows {
		return nil, 0, s, g.parts.Missing(s.Part, s.Row)
	}
	s.Count = min(s.Count, (rows-s.Row-1)/s.Step+1)
	return part, s.Row*g.entryLen + first%g.entryLen, s, nil
}

// adjacent is how many of the n elements from first on lie side by side in their part.
func (g *gathered) adjacent(s Stretch, first, n int64) int64 {
	if s.Step > 1 {
		s.Count = 1
	}
	return min(n, s.Count*g.entryLen-first%g.entryLen)
}

func (g *gathered) readInTurn(ctx context.Context, first int64, dst []byte) error {
	size := int64(g.dtype.Size)
	for len(dst) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		wanted := int64(len(dst)) / size
		part, position, s, err := g.locate(first, wanted)
		if err != nil {
			return err
		}
		n, err := g.readScattered(ctx, part, s, first, dst)
		if err != nil {
			return err
		}
		if n == 0 {
			n = g.readNear(ctx, part, s, first, dst)
		}
		if n == 0 {
			n = g.adjacent(s, first, wanted)
			if err := part.Read(ctx, position, dst[:n*size]); err != nil {
				return err
			}
		}
		first, dst = first+n, dst[n*size:]
	}
	return nil
}

// readNear reads small strided entries in one go, and returns how many elements that was.
// It returns 0 on failure too, because the fault may be in a row that nobody asked for.
func (g *gathered) readNear(ctx context.Context, part Array, s Stretch, first int64, dst []byte) int64 {
	entryBytes := g.entryLen * int64(g.dtype.Size)
	if s.Step == 1 || s.Step > nearBytes/entryBytes || first%g.entryLen != 0 {
		return 0
	}
	pitch := s.Step * entryBytes
	count := min(s.Count, int64(len(dst))/entryBytes, scratchBytes/pitch)
	if count < 2 {
		return 0
	}
	scratch := make([]byte, (count-1)*pitch+entryBytes)
	if part.Read(ctx, s.Row*g.entryLen, scratch) != nil {
		return 0
	}
	for i := range count {
		copy(dst[i*entryBytes:(i+1)*entryBytes], scratch[i*pitch:])
	}
	return count * g.entryLen
}

func (g *gathered) Items(ctx context.Context, first int64, dst []Item) error {
	for len(dst) > 0 {
		part, position, s, err := g.locate(first, int64(len(dst)))
		if err != nil {
			return err
		}
		n := g.adjacent(s, first, int64(len(dst)))
		if err := Items(ctx, part, position, dst[:n]); err != nil {
			return err
		}
		first, dst = first+n, dst[n:]
	}
	return nil
}
