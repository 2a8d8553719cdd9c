package format

import (
	"context"
	"fmt"

	"runfs/internal/array"
)

// A piece of a wide table still has many lines, so that each column is read in blocks.
const (
	tableBlockLines = 256
	tableBlockBytes = 4 << 20
)

// Column is one key in a table.
type Column struct {
	Name   string
	Values array.Array // one scalar for each entry
	// Row finds a train's entry, given the train's position in the table. It is called
	// concurrently, and in any order.
	Row func(train int64) (entry int64, ok bool)
	// Gaps is nil, or booleans that are true for the entries whose cells are empty.
	Gaps array.Array
}

// Table is a CSV with a line for each train, and empty cells where a column has no entry.
// It reads all of the columns once, to learn the size.
func Table(ctx context.Context, trainIDs array.Array, columns []Column) (Content, error) {
	return Columns(ctx, array.Len(trainIDs), append([]Column{FullColumn("train_id", trainIDs)}, columns...))
}

// FullColumn has an entry on every line.
func FullColumn(name string, values array.Array) Column {
	return Column{Name: name, Values: values, Row: func(line int64) (int64, bool) { return line, true }}
}

// Columns is Table for lines that need not be trains.
func Columns(ctx context.Context, lines int64, columns []Column) (Content, error) {
	var cells, values, lineBytes int64
	for _, column := range columns {
		values += countCells(column.Values.DType(), 1)
		cells += countCells(column.Values.DType(), 2)
		lineBytes += int64(column.Values.DType().Size)
	}
	if err := checkCSVValues(float64(lines) * float64(values)); err != nil {
		return nil, err
	}
	perPiece := max(1, min(max(pieceCells/cells, tableBlockLines), tableBlockBytes/lineBytes))
	var heldBytes int64
	if perPiece < min(lines, tableBlockLines) {
		columns, heldBytes = inWindows(columns, max(perPiece, windowBytes/lineBytes))
	}
	text, err := newStream(ctx, 1+ceilDiv(lines, perPiece), func(ctx context.Context, dst []byte, i int64) ([]byte, error) {
		if i > 0 {
			return appendTableLines(ctx, dst, columns, (i-1)*perPiece, min(i*perPiece, lines))
		}
		for _, column := range columns {
			dst = appendNames(dst, column.Values.DType(), []byte(column.Name))
		}
		return endLine(dst), nil
	})
	if err != nil || heldBytes == 0 {
		return text, err
	}
	return holding{text, heldBytes}, nil
}

func appendTableLines(ctx context.Context, dst []byte, columns []Column, first, end int64) (_ []byte, err error) {
	blocks := make([]columnBlock, len(columns))
	for i, column := range columns {
		if blocks[i], err = column.read(ctx, first, end); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	for line := range int(end - first) {
		for i := range blocks {
			dst = blocks[i].appendCells(dst, line)
		}
		dst = endLine(dst)
	}
	return dst, nil
}

// columnBlock is a column's values for some trains.
type columnBlock struct {
	dtype   array.DType
	entries []int64 // negative for a gap
	text    []byte  // the cells of the entries
	ends    []int   // of each train's cells in text
	done    int     // the text that has been appended
}

func (c Column) read(ctx context.Context, first, end int64) (columnBlock, error) {
	b := columnBlock{dtype: c.Values.DType(), entries: make([]int64, end-first)}
	available := array.Len(c.Values)
	b.ends = make([]int, len(b.entries))
	for i := range b.entries {
		entry, ok := c.Row(first + int64(i))
		if !ok {
			entry = -1
		} else if entry < 0 || entry >= available {
			return b, fmt.Errorf("there is no entry %d among %d", entry, available)
		}
		b.entries[i] = entry
	}
	// One read for each run of adjacent entries.
	for start, stop := 0, 1; start < len(b.entries); start, stop = stop, stop+1 {
		if b.entries[start] < 0 {
			continue
		}
		for stop < len(b.entries) && b.entries[stop] == b.entries[stop-1]+1 {
			stop++
		}
		line, gaps := start, make([]byte, stop-start)
		if c.Gaps != nil {
			if err := c.Gaps.Read(ctx, b.entries[start], gaps); err != nil {
				return b, err
			}
		}
		err := array.Each(ctx, c.Values, b.entries[start], int64(stop-start), func(t *array.DType, element []byte) {
			if gaps[line-start] == 0 {
				b.text = appendCells(b.text, t, element)
			} else {
				b.entries[line] = -1
			}
			b.ends[line], line = len(b.text), line+1
		})
		if err != nil {
			return b, err
		}
	}
	return b, nil
}

// appendCells is called for each line in turn.
func (b *columnBlock) appendCells(dst []byte, line int) []byte {
	if b.entries[line] >= 0 {
		dst, b.done = append(dst, b.text[b.done:b.ends[line]]...), b.ends[line]
		return dst
	}
	for range countCells(b.dtype, 2) {
		dst = append(dst, ',')
	}
	return dst
}
