// Package lists reads the lists of trains, entries and frames that users type or save from spreadsheets.
package lists

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"runfs/internal/fault"
)

// The limits of a list.
const (
	MaxBytes = 1 << 30
	MaxItems = 20_000_000
)

// Column is the name of a column that counts.
type Column string

// The columns.
const (
	TrainID Column = "train_id"
	Entry   Column = "entry"
	PulseID Column = "pulse_id"
	CellID  Column = "cell_id"
)

// List is a set of trains, and perhaps of numbers within each.
type List struct {
	Trains []uint64 // ascending, each once
	// Within says what the numbers are. It is empty for a list of whole trains.
	Within  Column
	numbers []uint64 // ascending within each train
	ends    []int32  // where each train's numbers end
}

// Of is the ascending numbers that are listed within a train.
func (l *List) Of(train uint64) []uint64 {
	switch i, found := slices.BinarySearch(l.Trains, train); {
	case !found || l.Within == "":
		return nil
	case i == 0:
		return l.numbers[:l.ends[0]]
	default:
		return l.numbers[l.ends[i-1]:l.ends[i]]
	}
}

// Weight is the memory that the list holds.
func (l *List) Weight() int64 { return int64(128 + 8*cap(l.Trains) + 8*cap(l.numbers) + 4*cap(l.ends)) }

// Read reads a list. What it does not understand is fault.ErrInvalid, with the number of the line.
func Read(ctx context.Context, file io.Reader) (*List, error) { return read(ctx, file, MaxItems) }

func read(ctx context.Context, file io.Reader, limit int) (*List, error) {
	rows := newRows(ctx, file)
	table, err := findLayout(rows)
	if err != nil {
		return nil, err
	}
	if table == nil {
		return &List{}, nil
	}
	all := items{within: table.within}
	for more := table.header == nil || rows.next(); more; more = rows.next() {
		train, number, err := table.item(rows.cells)
		switch {
		case err != nil && (rows.isQuotedComment() || bytes.Equal(trim(rows.text), trim(table.header))): // as cat joins lists
			continue
		case err != nil:
			return nil, invalid(rows.line, err)
		case all.count() == limit:
			return nil, fault.New(fault.ErrTooLarge, "line %d: a list may have at most %d items", rows.line, limit)
		}
		all.add(train, number)
	}
	if rows.err != nil {
		return nil, rows.err
	}
	return all.list(), nil
}

// items is a list in the order of its lines.
type items struct {
	within    Column
	numbers   []uint64 // in a list of whole trains, those
	stretches []stretch
}

// stretch is the numbers of successive lines that have the same train.
type stretch struct {
	train      uint64
	start, end int32
}

func (all *items) count() int { return len(all.numbers) }

func (all *items) add(train, number uint64) {
	if all.within == "" {
		all.numbers = append(all.numbers, train)
		return
	}
	if n := len(all.stretches); n == 0 || all.stretches[n-1].train != train {
		all.stretches = append(all.stretches, stretch{train, int32(all.count()), int32(all.count())})
	}
	all.numbers = append(all.numbers, number)
	all.stretches[len(all.stretches)-1].end++
}

// list sorts the items, and drops repeats.
func (all *items) list() *List {
	if all.within == "" {
		slices.Sort(all.numbers)
		return &List{Trains: slices.Clone(slices.Compact(all.numbers))}
	}
	slices.SortFunc(all.stretches, func(a, b stretch) int { return cmp.Compare(a.train, b.train) })
	l := &List{Within: all.within, numbers: make([]uint64, 0, all.count())}
	start := 0
	for i, s := range all.stretches {
		l.numbers = append(l.numbers, all.numbers[s.start:s.end]...)
		if i+1 == len(all.stretches) || all.stretches[i+1].train != s.train {
			slices.Sort(l.numbers[start:])
			start += len(slices.Compact(l.numbers[start:]))
			l.numbers, l.Trains, l.ends = l.numbers[:start], append(l.Trains, s.train), append(l.ends, int32(start))
		}
	}
	return l
}
