package tree

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// The naive model: every entry is held in memory, and every selector is a loop.

type modelEntry []int

type modelTrain struct {
	suspect bool
	entries []modelEntry
}

type model struct {
	trains   []uint64
	valid    map[uint64]bool
	keys     map[string]map[uint64]modelTrain // by "source/key"
	shape    []int
	itemSize int
	squeeze  bool
}

const (
	camera    = "A/CAM:out"
	shownKey  = camera + "/image.data"
	headerKey = camera + "/header.id"
	otherKey  = "B/XGM:out/data.energy"
)

// pythonSlice is list(range(n))[start:stop:step], for a random slice, and its spelling.
func pythonSlice(r *rand.Rand, n int) (kept []int, text string) {
	bound := func(open int) (int, string) {
		if r.IntN(2) == 0 {
			return open, ""
		}
		position := r.IntN(2*n+5) - n - 2
		if position < 0 {
			return position + n, fmt.Sprint(position)
		}
		return position, fmt.Sprint(position)
	}
	start, startText := bound(0)
	stop, stopText := bound(n)
	step := max(1, r.IntN(4))
	for i := max(start, 0); i < min(stop, n); i += step {
		kept = append(kept, i)
	}
	if stopText == "" && r.IntN(2) == 0 {
		stopText = "end"
	}
	return kept, fmt.Sprintf("%s:%s:%d", startText, stopText, step)
}

func (m *model) keep(wanted func(position int, train uint64) bool) {
	var kept []uint64
	for position, train := range m.trains {
		if wanted(position, train) {
			kept = append(kept, train)
		}
	}
	m.trains = kept
}

func (m *model) has(key string, train uint64) bool { return len(m.keys[key][train].entries) > 0 }

// narrowTrains applies a random selector that any level may have, and returns its path.
func (m *model) narrowTrains(r *rand.Rand, original map[string]map[uint64]modelTrain) string {
	n := len(m.trains)
	switch choice := r.IntN(8); {
	case choice == 0:
		start, stop, step, seen := uint64(95+r.IntN(20)), uint64(110+r.IntN(40)), 1+r.IntN(3), -1
		m.keep(func(_ int, train uint64) bool {
			if train < start || train >= stop {
				return false
			}
			seen++
			return seen%step == 0
		})
		return fmt.Sprintf("@id=%d:%d:%d", start, stop, step)
	case choice == 1:
		ids := r.Perm(45)[:25]
		texts := make([]string, len(ids))
		for i, id := range ids {
			texts[i] = fmt.Sprint(100 + id)
		}
		m.keep(func(_ int, train uint64) bool { return slices.Contains(ids, int(train)-100) })
		return "@id=" + strings.Join(texts, ",")
	case choice == 2:
		kept, text := pythonSlice(r, n)
		m.keep(func(position int, _ uint64) bool { return slices.Contains(kept, position) })
		return "@index=" + text
	case choice == 3 && n > 0:
		a, b, c := r.IntN(n), r.IntN(n), r.IntN(n)
		m.keep(func(position int, _ uint64) bool { return position == a || position == b || position == c })
		return fmt.Sprintf("@index=%d,%d,%d", a, b-n, c)
	case choice == 4:
		m.keep(func(_ int, train uint64) bool { return m.valid[train] })
		for _, keys := range []map[string]map[uint64]modelTrain{m.keys, original} {
			for _, trains := range keys {
				maps.DeleteFunc(trains, func(_ uint64, train modelTrain) bool { return train.suspect })
			}
		}
		return "@valid"
	case choice == 5:
		required := [][]string{{otherKey}, {headerKey}, {shownKey, headerKey}}
		texts := []string{"B+XGM:out", "A+CAM:out,header.id", "A+CAM:out"}
		i := r.IntN(len(texts))
		m.keep(func(_ int, train uint64) bool {
			return !slices.ContainsFunc(required[i], func(key string) bool { return len(original[key][train].entries) == 0 })
		})
		return "@require=" + texts[i]
	case choice == 6:
		asked, perPart := 1+r.IntN(4), 5+r.IntN(30)
		parts := max(min(asked, n), (n+perPart-1)/perPart)
		i := r.IntN(max(parts, asked))
		m.keep(func(position int, _ uint64) bool { return position >= i*n/parts && position < (i+1)*n/parts })
		return fmt.Sprintf("@parts=%d,trains_per_part=%d/%d", asked, perPart, i)
	}
	m.squeeze = true
	return "@squeeze"
}

func (m *model) eachShownTrain(change func([]modelEntry) []modelEntry) {
	for id, train := range m.keys[shownKey] {
		m.keys[shownKey][id] = modelTrain{train.suspect, change(train.entries)}
	}
}

// narrowKey applies a random selector of those that only a key may have.
func (m *model) narrowKey(r *rand.Rand) string {
	switch choice := r.IntN(5); {
	case choice == 0:
		a, b := r.IntN(12)-6, r.IntN(4)
		m.eachShownTrain(func(entries []modelEntry) (kept []modelEntry) {
			for i, entry := range entries {
				if i == a || i == a+len(entries) || i == b {
					kept = append(kept, entry)
				}
			}
			return kept
		})
		return fmt.Sprintf("@entries=%d,%d", a, b)
	case choice == 1:
		start, fromEnd, step := r.IntN(3), r.IntN(2), 1+r.IntN(3)
		m.eachShownTrain(func(entries []modelEntry) (kept []modelEntry) {
			for i := start; i < len(entries)-fromEnd; i += step {
				kept = append(kept, entries[i])
			}
			return kept
		})
		return fmt.Sprintf("@entries=%d:%s:%d", start, []string{"", "-1"}[fromEnd], step)
	case choice == 2 && len(m.shape) > 0:
		return m.crop(r)
	case choice == 3:
		m.itemSize = 8
		return "@dtype=u8"
	}
	m.keep(func(_ int, train uint64) bool { return m.has(shownKey, train) })
	return "@nonempty"
}

func (m *model) crop(r *rand.Rand) string {
	var texts []string
	var shape []int
	flat := []int{0}
	given := 1 + r.IntN(len(m.shape))
	for axis, extent := range m.shape {
		kept, text := pythonSlice(r, extent)
		switch {
		case axis >= given:
			kept, text = make([]int, extent), ""
			for i := range kept {
				kept[i] = i
			}
			shape = append(shape, extent)
		case extent > 0 && r.IntN(3) == 0:
			kept = []int{r.IntN(extent)}
			text = fmt.Sprint(kept[0] - extent*r.IntN(2))
		default:
			shape = append(shape, len(kept))
		}
		if text != "" {
			texts = append(texts, text)
		}
		var deeper []int
		for _, outer := range flat {
			for _, i := range kept {
				deeper = append(deeper, outer*extent+i)
			}
		}
		flat = deeper
	}
	m.shape = shape
	m.eachShownTrain(func(entries []modelEntry) (cropped []modelEntry) {
		for _, entry := range entries {
			values := make([]int, len(flat))
			for i, at := range flat {
				values[i] = entry[at]
			}
			cropped = append(cropped, values)
		}
		return cropped
	})
	return "@roi=" + strings.Join(texts, ",")
}

// modelFile is the shape and bytes of a .raw file.
type modelFile struct {
	shape []int
	data  []byte
}

func (m *model) fileOf(trains ...uint64) modelFile {
	file := modelFile{shape: append([]int{0}, m.shape...)}
	for _, train := range trains {
		for _, entry := range m.keys[shownKey][train].entries {
			file.shape[0]++
			for _, value := range entry {
				file.data = append(file.data, binary.LittleEndian.AppendUint64(nil, uint64(value))[:m.itemSize]...)
			}
		}
	}
	return file
}

func vectorFile(values []uint64) modelFile {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return modelFile{[]int{len(values)}, data}
}

// files is what the key's folder holds.
func (m *model) files() map[string]modelFile {
	var counts, entryTrains []uint64
	files := map[string]modelFile{"data.raw": m.fileOf(m.trains...), "train_ids.raw": vectorFile(m.trains)}
	for _, train := range m.trains {
		file := m.fileOf(train)
		counts = append(counts, uint64(file.shape[0]))
		entryTrains = append(entryTrains, slices.Repeat([]uint64{train}, file.shape[0])...)
		if m.squeeze && file.shape[0] == 1 {
			file.shape = file.shape[1:]
		}
		files[fmt.Sprintf("trains/%d.raw", train)] = file
	}
	files["counts.raw"], files["entry_train_ids.raw"] = vectorFile(counts), vectorFile(entryTrains)
	return files
}
