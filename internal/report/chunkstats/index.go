package chunkstats

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"runfs/bp"
	"runfs/hdf"
	"runfs/internal/fault"
)

// Part is one file's share of a key, or a plain dataset.
type Part struct {
	File    string
	Dataset *hdf.Dataset
	Blocks  func() (*bp.Array, error) // in place of a Dataset
}

// IndexCSV is a CSV file with a line for each stored chunk. It formats only what is read.
type IndexCSV struct {
	header string
	parts  []*rows // none is empty
	ends   []int64 // of each part's text
}

// Index lists the chunks of each part in turn, sorted by offset. Chunked parts must have rank axes.
func Index(rank int, parts []Part) (*IndexCSV, error) {
	var header strings.Builder
	for axis := range rank {
		fmt.Fprintf(&header, "offset_%d,", axis)
	}
	x := &IndexCSV{header: "file," + header.String() + "byte_offset,size,filter_mask\n"}
	for _, part := range parts {
		list := chunkRows
		if part.Blocks != nil {
			list = blockRows
		}
		table, err := list(part, rank)
		if err != nil {
			return nil, err
		}
		if table.count > 0 {
			x.parts, x.ends = append(x.parts, table), append(x.ends, x.Size()+table.textSize)
		}
	}
	return x, nil
}

func otherRank(file, dataset string, axes, rank int) error {
	return fault.New(fault.ErrUnsupported, "%s: %s has %d axes where the table has columns for %d", file, dataset, axes, rank)
}

func chunkRows(part Part, rank int) (*rows, error) {
	table := newRows(csvCell(part.File), rank+3)
	if part.Dataset.Storage().Layout != hdf.Chunked {
		return table, nil
	}
	if axes := len(part.Dataset.Shape()); axes != rank {
		return nil, otherRank(part.File, part.Dataset.Object().Path(), axes, rank)
	}
	row := make([]int64, table.width)
	inOrder := true // Most indexes are, and then no row is ever held unpacked.
	err := part.Dataset.Chunks(func(chunk hdf.Chunk) bool {
		inOrder = inOrder && slices.Compare(row[:rank], chunk.Offset) <= 0
		copy(row, chunk.Offset)
		row[rank], row[rank+1], row[rank+2] = chunk.ByteOffset, chunk.Size, int64(chunk.FilterMask)
		table.add(row)
		return true
	})
	if err != nil {
		return nil, err
	}
	if !inOrder {
		table = table.sorted()
	}
	return table, nil
}

func csvCell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		text = "'" + text // A spreadsheet would run it as a formula.
	}
	if strings.ContainsAny(text, ",\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// Size is the length of the text.
func (x *IndexCSV) Size() int64 {
	if len(x.ends) == 0 {
		return int64(len(x.header))
	}
	return x.ends[len(x.ends)-1]
}

// Fill fills p with the text from off on. It is safe for concurrent use.
func (x *IndexCSV) Fill(_ context.Context, p []byte, off int64) error {
	if off < 0 || int64(len(p)) > x.Size()-off {
		return fmt.Errorf("index.csv has %d bytes, so %d cannot be read at %d", x.Size(), len(p), off)
	}
	for len(p) > 0 {
		var filled int
		if off < int64(len(x.header)) {
			filled = copy(p, x.header[off:])
		} else {
			i, _ := slices.BinarySearch(x.ends, off+1)
			filled = copyLines(p, x.parts[i], off-x.ends[i]+x.parts[i].textSize)
		}
		p, off = p[filled:], off+int64(filled)
	}
	return nil
}

// cell keeps the text of a column's last number, since most columns repeat from row to row.
type cell struct {
	number int64
	text   []byte
}

func (c *cell) appendTo(line []byte, number int64) []byte {
	if c.text == nil || number != c.number {
		c.number, c.text = number, strconv.AppendInt(append(c.text[:0], ','), number, 10)
	}
	return append(line, c.text...)
}

// copyLines copies a table's text from off on, until p is full or the table ends.
func copyLines(p []byte, table *rows, off int64) (filled int) {
	first := sort.Search(len(table.blocks), func(i int) bool { return table.blocks[i].textStart > off }) - 1
	skip := int(off - table.blocks[first].textStart)
	line := []byte(table.prefix)
	cells := make([]cell, table.width)
	table.each(first, func(row []int64) bool {
		line = line[:len(table.prefix)]
		for i, number := range row {
			if i == 0 && table.suffix != nil {
				line = append(strconv.AppendInt(line, number, 10), *table.suffix...)
			} else {
				line = cells[i].appendTo(line, number)
			}
		}
		line = append(line, '\n')
		skipped := min(skip, len(line))
		skip -= skipped
		filled += copy(p[filled:], line[skipped:])
		return filled < len(p)
	})
	return filled
}

// Weight is the memory held, in bytes.
func (x *IndexCSV) Weight() int64 {
	weight := int64(len(x.header)) + fixedWeight
	for _, table := range x.parts {
		weight += table.weight()
	}
	return weight
}
