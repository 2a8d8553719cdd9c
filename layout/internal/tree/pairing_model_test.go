package tree

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// The naive model of pairing: each entry is an object, and each point of the path a list of them.

type pairedEntry struct {
	position int
	values   []float64
	columns  []string
}

type pairedTrain struct {
	id       uint64
	points   [][]*pairedEntry
	unpaired bool
	most     int // the entries that it has, as judged without reading values
}

func (t *pairedTrain) now() []*pairedEntry { return t.points[len(t.points)-1] }

func (t *pairedTrain) keep(wanted func(i int, e *pairedEntry) bool) {
	var kept []*pairedEntry
	for i, e := range t.now() {
		if wanted(i, e) {
			kept = append(kept, e)
		}
	}
	t.points = append(t.points, kept)
}

func (t *pairedTrain) renew(values [][]float64) {
	t.points = [][]*pairedEntry{nil}
	for i, entry := range values {
		t.points[0] = append(t.points[0], &pairedEntry{position: i, values: entry})
	}
}

// meet is the value of a REF for each entry that has one.
func (t *pairedTrain) meet(ref []float64, byTrain bool) map[*pairedEntry]float64 {
	found := map[*pairedEntry]float64{}
	if len(ref) == 0 || len(t.now()) == 0 {
		return found
	}
	for i := len(t.points) - 1; i >= 0; i-- {
		if byTrain || len(t.points[i]) == len(ref) {
			for k, e := range t.points[i] {
				found[e] = ref[k%len(ref)]
			}
			return found
		}
	}
	t.unpaired, t.points = true, append(t.points, nil)
	return found
}

type pairedModel struct {
	r      *rand.Rand
	trains []*pairedTrain
	refs   map[string]map[uint64][]float64
	path   []string

	dataset, scalars, partial, hasColumns bool
}

func (m *pairedModel) add(format string, args ...any) {
	m.path = append(m.path, fmt.Sprintf(format, args...))
}

// randomRef returns a REF as it is written, and its values in each train in view.
func (m *pairedModel) randomRef() (text string, values map[uint64][]float64, byTrain bool) {
	values, byTrain = map[uint64][]float64{}, true
	text = []string{"pulse", "pulse", "frame", "frame", "slow", "frame@entries=1:end:2", "pulse@entries=0", "@max"}[m.r.IntN(8)]
	if m.dataset {
		text = strings.Replace(strings.TrimSuffix(text, "@entries=0"), "@entries", "@roi", 1)
	}
	name, selector, _ := strings.Cut(text, "@")
	for _, t := range m.trains {
		for i, value := range m.refs[name][t.id] {
			if selector == "" || selector == "entries=0" && i == 0 || strings.HasSuffix(selector, ":2") && i%2 == 1 {
				values[t.id] = append(values[t.id], value)
			}
		}
		most := len(values[t.id])
		if name == "" {
			most = t.most
			for _, e := range t.now() {
				values[t.id] = append(values[t.id], slices.Max(e.values))
			}
		}
		byTrain = byTrain && most <= 1
	}
	return text, values, byTrain
}

func (m *pairedModel) anyUnpaired() bool {
	return slices.ContainsFunc(m.trains, func(t *pairedTrain) bool { return t.unpaired })
}

func (m *pairedModel) choose() {
	start, step, end := m.r.IntN(3), 1+m.r.IntN(2), math.MaxInt
	text := fmt.Sprintf("%d:end:%d", start, step)
	wanted := func(i int) bool { return i >= start && i < end && (i-start)%step == 0 }
	switch choice := m.r.IntN(4); {
	case choice == 0:
		end = 1 + m.r.IntN(8)
		text = fmt.Sprintf("%d:%d:%d", start, end, step)
	case choice == 1 && !m.dataset:
		text, wanted = "0,1,3,9", func(i int) bool { return slices.Contains([]int{0, 1, 3, 9}, i) }
	}
	m.add("@%s=%s", map[bool]string{false: "entries", true: "roi"}[m.dataset], text)
	for _, t := range m.trains {
		t.keep(func(i int, _ *pairedEntry) bool { return wanted(i) })
		most := 0
		for i := range t.most {
			if wanted(i) {
				most++
			}
		}
		t.most = most
	}
}

func (m *pairedModel) where() {
	text, values, byTrain := m.randomRef()
	if byTrain && text == "@max" && m.anyUnpaired() { // it would be read where it stands, and fail there
		return
	}
	low := float64(m.r.IntN(400))
	m.add("@where=%s,%v:end", text, low)
	if byTrain && !m.dataset {
		m.trains = slices.DeleteFunc(m.trains, func(t *pairedTrain) bool { return len(values[t.id]) == 0 || !(values[t.id][0] >= low) })
		return
	}
	for _, t := range m.trains {
		found := t.meet(values[t.id], byTrain)
		t.keep(func(_ int, e *pairedEntry) bool { value, ok := found[e]; return ok && value >= low })
	}
}

func (m *pairedModel) plus() {
	text, values, byTrain := m.randomRef()
	m.add("@plus=%s", text)
	for _, t := range m.trains {
		found := t.meet(values[t.id], byTrain)
		for _, e := range t.now() {
			value, ok := found[e]
			if !ok {
				value = math.NaN()
			}
			for i := range e.values {
				e.values[i] += value
			}
		}
	}
}

func (m *pairedModel) column() {
	text, values, byTrain := m.randomRef()
	if text == "@max" { // whose cell is empty or nan, by whether @dense added the entry
		return
	}
	m.add("@columns=%s", text)
	m.hasColumns = true
	for _, t := range m.trains {
		found := t.meet(values[t.id], byTrain)
		for _, e := range t.now() {
			cell := ""
			if value, ok := found[e]; ok {
				cell = strings.ToLower(fmt.Sprint(value))
			}
			e.columns = append(e.columns, cell)
		}
	}
}

func (m *pairedModel) regroup() {
	choice, fullest, most := m.r.IntN(3), 1, 1
	if choice == 0 && m.scalars || choice == 1 && m.anyUnpaired() {
		return
	}
	m.add("%s", []string{"@unfold", "@dense", "@max=train"}[choice])
	width := map[bool]int{false: 2, true: 1}[m.scalars]
	for _, t := range m.trains {
		fullest, most = max(fullest, len(t.now())), max(most, t.most)
	}
	for _, t := range m.trains {
		var values [][]float64
		for _, e := range t.now() {
			switch {
			case choice == 0:
				values = append(values, e.values[:1], e.values[1:])
			case choice == 1 || values == nil:
				values = append(values, e.values)
			case e.values[0] > values[0][0] || math.IsNaN(values[0][0]): // both of an entry's values rise together
				values[0] = e.values
			}
		}
		for choice == 1 && len(values) < fullest {
			values = append(values, slices.Repeat([]float64{math.NaN()}, width))
		}
		t.renew(values)
		t.most = []int{1000, most, 1}[choice]
	}
	m.scalars = m.scalars || choice == 0
}

func (m *pairedModel) step() {
	switch choice := m.r.IntN(13); {
	case choice < 3:
		m.choose()
	case choice < 6:
		m.where()
	case choice < 9:
		m.plus()
	case choice == 9 || m.dataset:
		m.column()
	case choice == 10 && !m.hasColumns:
		m.regroup()
	case choice == 11 && len(m.trains) > 2:
		m.add("@index=1:-1")
		m.trains = m.trains[1 : len(m.trains)-1]
	case !m.partial:
		m.add("@partial")
		m.partial = true
	}
}
