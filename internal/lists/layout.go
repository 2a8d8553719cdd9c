package lists

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// layout says which cells of a row count.
type layout struct {
	header        []byte // nil for a list of bare train IDs
	width         int
	train, number []int // positions in a row
	within        Column
}

func layoutOf(names []Column, header []byte) *layout {
	l := &layout{header: bytes.Clone(header), width: len(names)}
	for _, column := range []Column{Entry, PulseID, CellID} {
		if l.within == "" && slices.Contains(names, column) {
			l.within = column
		}
	}
	for i, name := range names {
		if name == TrainID {
			l.train = append(l.train, i)
		} else if name == l.within && name != "" {
			l.number = append(l.number, i)
		}
	}
	return l
}

func (l *layout) item(cells [][]byte) (train, number uint64, err error) {
	if len(cells) > l.width && !l.endsInNote(cells) {
		if l.header == nil {
			return 0, 0, errors.New("it has several cells, but no header says which is the train_id")
		}
		return 0, 0, fmt.Errorf("it has %d cells, and the header has %d", len(cells), l.width)
	}
	if train, err = parseCells(cells, l.train, TrainID); err == nil {
		number, err = parseCells(cells, l.number, l.within)
	}
	return train, number, err
}

// parseCells takes a column that stands several times, as after paste, if the cells agree.
func parseCells(cells [][]byte, positions []int, column Column) (value uint64, _ error) {
	for k, i := range positions {
		n, err := parseCell(cells, i, column)
		if err != nil {
			return 0, err
		}
		if k > 0 && n != value {
			return 0, fmt.Errorf("the header has %s twice, and here it is both %d and %d", column, value, n)
		}
		value = n
	}
	return value, nil
}

// endsInNote reports whether a row is too long only because the text after the cells that count
// has separators in it. Otherwise those cells may have been shifted.
func (l *layout) endsInNote(cells [][]byte) bool {
	positions := slices.Concat(l.train, l.number)
	counting := len(positions)
	if l.width <= counting || slices.Max(positions) >= counting {
		return false
	}
	_, err := strconv.ParseFloat(string(cells[counting]), 64)
	return err != nil
}

var decimal = regexp.MustCompile(`^\d+(?:[.,](\d+))?(?:[eE]\+?(\d{1,3}))?$`)

func parseCell(cells [][]byte, i int, column Column) (uint64, error) {
	if i >= len(cells) || len(cells[i]) == 0 {
		return 0, fmt.Errorf("its %s is empty", column)
	}
	if n, err := strconv.ParseUint(string(cells[i]), 10, 64); err == nil {
		return n, nil
	}
	// Floats count if they spell out every digit, as pandas and numpy.savetxt write them.
	if parts := decimal.FindSubmatch(cells[i]); parts != nil {
		exponent, _ := strconv.Atoi(cmp.Or(string(parts[2]), "0"))
		x, _ := strconv.ParseFloat(strings.Replace(string(cells[i]), ",", ".", 1), 64)
		mayBeThousands := len(parts[1]) == 3 && parts[2] == nil
		if exponent > len(parts[1]) {
			return 0, fmt.Errorf("the %s %s has been rounded, as spreadsheets do; format the column as whole numbers, and save it again", column, quote(cells[i]))
		}
		if x == math.Trunc(x) && x < 1<<53 && !mayBeThousands {
			return uint64(x), nil
		}
	}
	return 0, fmt.Errorf("the %s %s is not a whole number from 0 up, in plain digits", column, quote(cells[i]))
}

func quote(text []byte) string { return fmt.Sprintf("%.60q", text) }
