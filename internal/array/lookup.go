package array

import (
	"context"
	"slices"

	"runfs/internal/buffer"
)

// NoRow stands in a list of rows for one that is nowhere, and reads as zeros.
const NoRow = -1

// rowBatch is how many rows are looked for at a time.
const rowBatch = 16 << 10

type lookedUp struct {
	header
	table, rows Array
}

// Lookup is NumPy's table[rows], for a vector of int64 that is itself read only when needed.
func Lookup(table, rows Array) Array {
	return &lookedUp{header{table.DType(), slices.Concat(rows.Shape(), table.Shape()[1:])}, table, rows}
}

// NoRows is true for each NoRow in a vector of int64.
func NoRows(rows Array) Array {
	return Map(rows, Boolean, func(dst, src []byte) {
		for i, row := range View[int64](src) {
			dst[i] = byte(uint64(row) >> 63)
		}
	})
}

func (l *lookedUp) Slice(region Region) Array {
	along := region[0]
	along.Dropped = false
	narrowed := Lookup(SliceEntries(l.table, region[1:]), Slice(l.rows, Region{along}))
	if region[0].Dropped {
		return Reshape(narrowed, region.Shape())
	}
	return narrowed
}

func (l *lookedUp) Read(ctx context.Context, first int64, dst []byte) error {
	size, entryLen := int64(l.dtype.Size), Count(l.shape[1:])
	var scratch []byte
	for len(dst) > 0 {
		wanted, skipped := int64(len(dst))/size, first%entryLen
		count, n := int64(1), min(wanted, entryLen-skipped)
		if n == entryLen {
			count = min(wanted/entryLen, rowBatch)
			n *= count
		}
		scratch = slices.Grow(scratch[:0], int(8*count))[:8*count]
		err := l.rows.Read(ctx, first/entryLen, scratch)
		switch rows := View[int64](scratch); {
		case err != nil:
		case n >= entryLen:
			err = readRows(ctx, l.table, entryLen, rows, dst[:n*size])
		case rows[0] == NoRow:
			clear(dst[:n*size])
		default:
			err = l.table.Read(ctx, rows[0]*entryLen+skipped, dst[:n*size])
		}
		if err != nil {
			return err
		}
		first, dst = first+n, dst[n*size:]
	}
	return nil
}

// readRows fills dst with whole rows of a. Small ones that ascend are read together with what lies between them.
func readRows(ctx context.Context, a Array, entryLen int64, rows []int64, dst []byte) error {
	entryBytes, chunks := int64(len(dst)/len(rows)), ChunksOf(a)
	// A row of a reduction is small, but may cost a frame.
	farthest := 1 + nearBytes/max(entryBytes, chunks.Bytes/chunks.Shape[0])
	held := buffer.Get(scratchBytes)
	defer held.Release()
	for len(rows) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, adjacent := nearRows(rows, farthest, scratchBytes/entryBytes)
		switch out := dst[:int64(n)*entryBytes]; {
		case rows[0] == NoRow:
			clear(out)
		case adjacent:
			if err := a.Read(ctx, rows[0]*entryLen, out); err != nil {
				return err
			}
		default:
			scratch := held.Bytes[:(rows[n-1]-rows[0]+1)*entryBytes]
			// A failure may lie in a row that nobody asked for.
			together := a.Read(ctx, rows[0]*entryLen, scratch) == nil
			for i, row := range rows[:n] {
				if one := out[int64(i)*entryBytes:][:entryBytes]; together {
					copy(one, scratch[(row-rows[0])*entryBytes:])
				} else if err := a.Read(ctx, row*entryLen, one); err != nil {
					return err
				}
			}
		}
		rows, dst = rows[n:], dst[int64(n)*entryBytes:]
	}
	return nil
}

// nearRows is how many of the first rows to read at once, and whether those lie side by side.
// If not, each is at most farthest beyond the one before it, and all are within a window.
func nearRows(rows []int64, farthest, window int64) (n int, adjacent bool) {
	for n, adjacent = 1, true; n < len(rows) && rows[0] != NoRow; n++ {
		step := rows[n] - rows[n-1]
		if adjacent && step == 1 {
			continue
		}
		if step < 0 || step > farthest || rows[n]-rows[0] >= window {
			break
		}
		adjacent = false
	}
	return n, adjacent
}

// readScattered reads small entries that lie in short stretches of one part, from an entry's start
// on, and returns how many elements that was. It returns 0 for entries of any other kind.
func (g *gathered) readScattered(ctx context.Context, part Array, s Stretch, first int64, dst []byte) (int64, error) {
	entryBytes := g.entryLen * int64(g.dtype.Size)
	wanted, entry := min(int64(len(dst))/entryBytes, rowBatch), first/g.entryLen
	isShort := func(s Stretch) bool { return s.Count <= nearBytes/entryBytes }
	if s.Part == Blank || !isShort(s) || s.Count >= wanted || first%g.entryLen != 0 {
		return 0, nil
	}
	held := buffer.Get(8 * wanted)
	defer held.Release()
	rows, n := View[int64](held.Bytes), 0
	for next := s; next.Part == s.Part && isShort(next); next = g.parts.Stretch(entry + int64(n)) {
		listed := rowsFrom(g.parts, entry+int64(n), rows[n:])
		for i := int64(0); listed == 0 && i < next.Count && n < len(rows); i++ {
			rows[n], n = next.Row+i*next.Step, n+1
		}
		n += listed
		if n == len(rows) {
			break
		}
	}
	// A row beyond the part's end is left for locate to report.
	stored := Len(part) / g.entryLen
	if beyond := slices.IndexFunc(rows[:n], func(row int64) bool { return row >= stored }); beyond >= 0 {
		n = beyond
	}
	rows = rows[:n]
	if len(rows) == 0 {
		return 0, nil
	}
	return int64(len(rows)) * g.entryLen, readRows(ctx, part, g.entryLen, rows, dst[:int64(len(rows))*entryBytes])
}
