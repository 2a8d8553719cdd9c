package format

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
)

// IsShortFrameTable reports whether a FrameTable is listed. Each module has two IDs to read for a frame.
func IsShortFrameTable(e labelled.Entries) bool {
	return array.Len(e.Vector(labelled.Present)) <= MostListed/2
}

// FrameTable is a CSV with a line for each of a detector's frames.
func FrameTable(ctx context.Context, e labelled.Entries) (Content, error) {
	columns := []Column{
		FullColumn("entry", e.Positions), FullColumn("pulse_id", e.Vector(labelled.PulseIDs)), FullColumn("cell_id", e.Vector(labelled.CellIDs)),
		FullColumn("modules", moduleCounts{e.Vector(labelled.Present)}),
	}
	if e.Rows.Count > maxCSVValues/int64(1+len(columns)) {
		return nil, fault.New(fault.ErrTooLarge, "a CSV of %d frames is over the limit of 100 million values: select fewer trains", e.Rows.Count)
	}
	for i := range columns {
		if columns[i].Values == nil {
			columns[i].Values, columns[i].Row = e.Positions, func(int64) (int64, bool) { return 0, false }
		}
	}
	return Measure(ctx, e.ID, "entries.csv of "+e.Title, func(ctx context.Context) (Content, error) { return Table(ctx, e.TrainIDs(), columns) })
}

// moduleCounts is how many are true in each row of booleans.
type moduleCounts struct{ present array.Array }

func (m moduleCounts) DType() array.DType { return array.Int64 }
func (m moduleCounts) Shape() []int64     { return m.present.Shape()[:1] }

func (m moduleCounts) Read(ctx context.Context, first int64, dst []byte) error {
	modules := m.present.Shape()[1]
	flags := make([]byte, int64(len(dst)/8)*modules)
	if err := m.present.Read(ctx, first*modules, flags); err != nil {
		return err
	}
	for row := range slices.Chunk(flags, int(modules)) {
		binary.LittleEndian.PutUint64(dst, uint64(bytes.Count(row, []byte{1})))
		dst = dst[8:]
	}
	return nil
}
