package tree

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// floatKey is a run.Key of rows in memory.
type floatKey struct{ all array.Array }

func (floatKey) Varies() bool { return false }

func (k floatKey) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	return []labelled.Entries{{Values: rows.Take(k.all), Rows: rows}}, nil
}

type floatSource struct {
	memorySource
	values map[string]array.Array
}

func (s floatSource) Key(name string) (run.Key, error) { return floatKey{s.values[name]}, nil }

// randomPulses has a key with two frames for most pulses, and REFs for each pulse, each frame and each train.
func randomPulses(r *rand.Rand, dataset bool) (*pairedModel, floatSource) {
	m := &pairedModel{r: r, dataset: dataset, refs: map[string]map[uint64][]float64{"pulse": {}, "frame": {}, "slow": {}, "key": {}}}
	trains := 1 + r.IntN(9)
	pulses := r.IntN(5)
	if dataset {
		trains, pulses = 1, 3+r.IntN(20)
	}
	for i := range trains {
		if r.IntN(4) == 0 && !dataset {
			pulses = []int{0, 1, 2, 3, 4, 7, 40, 600}[r.IntN(8)]
		}
		t := &pairedTrain{id: uint64(100 + i)}
		for _, name := range []string{"pulse", "frame", "slow", "key"} {
			count := map[string]int{"pulse": pulses, "frame": 2 * pulses, "slow": 1, "key": 2 * pulses}[name]
			if r.IntN(12) == 0 && !dataset {
				count = r.IntN(count + 1)
			}
			for range count {
				value := float64(r.IntN(1000))
				if r.IntN(30) == 0 {
					value = math.NaN()
				}
				m.refs[name][t.id] = append(m.refs[name][t.id], value)
			}
		}
		var entries [][]float64
		for _, value := range m.refs["key"][t.id] {
			entries = append(entries, []float64{value, value + 0.5})
		}
		t.renew(entries)
		t.most, m.trains = len(entries), append(m.trains, t)
	}
	return m, m.source()
}

func (m *pairedModel) source() floatSource {
	s := floatSource{memorySource{indexes: map[string]*index.Index{}}, map[string]array.Array{}}
	for name, values := range m.refs {
		x, shape := &index.Index{}, []int64{0}
		var flat []float64
		for _, t := range m.trains {
			count := int64(len(values[t.id]))
			x.Spans, shape[0] = index.AppendSpan(x.Spans, index.Span{Train: t.id, Trains: 1, Row: shape[0], Count: count}), shape[0]+count
			for _, value := range values[t.id] {
				flat = append(flat, value)
				if name == "key" {
					flat = append(flat, value+0.5)
				}
			}
		}
		if name == "key" {
			shape = append(shape, 2)
		}
		data, _ := binary.Append(nil, binary.LittleEndian, flat)
		s.indexes[name], s.values[name] = x, array.FromBytes(array.Float64, shape, data)
	}
	return s
}

func (s floatSource) inRun(id work.ID, m *pairedModel) *Node {
	made := &run.Run{ID: id, Sources: map[string]*run.Source{"S": {ID: id.With("S"), Name: "S", Backend: s}}, Cache: cache.New(1 << 20)}
	for _, t := range m.trains {
		made.Trains = append(made.Trains, t.id)
	}
	key, _ := view.OfRun(made, nil, view.Naming{Follow: FollowView}).SourceAndKey("S", "key")
	return valueNode(key)
}

func (s floatSource) dataset(id work.ID, name string) (view.View, error) {
	if s.values[name] == nil {
		return view.View{}, fault.ErrNotFound
	}
	values := s.values[name]
	if name == "key" { // with two axes, a REF of length 2 would fit both
		values = array.Reshape(values, []int64{values.Shape()[0], 1, 2})
	}
	v := view.OfDataset(view.Dataset{
		Entries: labelled.Entries{ID: id.With(name), Values: values},
		Other:   func(_ context.Context, _ bool, path []string) (view.View, error) { return s.dataset(id, path[0]) },
	}, nil)
	v.Follow = FollowView
	return v, nil
}

func readAll(folder *Node, path string) ([]byte, error) {
	node, err := walk(folder, path)
	if err != nil {
		return nil, err
	}
	data := make([]byte, node.Content.Size())
	return data, node.Content.Fill(context.Background(), data, 0)
}

// comparePaired checks a file of values against some trains of the model.
func (m *pairedModel) comparePaired(top *Node, name string, trains []*pairedTrain) error {
	data, err := readAll(top, strings.Join(append(slices.Clip(m.path), name), "/"))
	if !m.partial && slices.ContainsFunc(trains, func(t *pairedTrain) bool { return t.unpaired }) {
		if kind := map[bool]error{false: fault.ErrUnreadable, true: fault.ErrInvalid}[m.dataset]; !errors.Is(err, kind) {
			return fmt.Errorf("%s: got %v, want %v", name, err, kind)
		}
		return nil
	}
	var want []float64
	for _, t := range trains {
		for _, e := range t.now() {
			want = append(want, e.values...)
		}
	}
	if got := array.View[float64](data); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("%s: got %v, %v; want %v", name, got, err, want)
	}
	return nil
}

func (m *pairedModel) compareTable(top *Node) error {
	text, err := readAll(top, strings.Join(m.path, "/")+"/table.csv")
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[1:]
	for _, t := range m.trains {
		for _, e := range t.now() {
			if err != nil || len(lines) == 0 {
				return fmt.Errorf("table.csv is short: %v", err)
			}
			cells := strings.Split(strings.ReplaceAll(strings.TrimPrefix(lines[0], fmt.Sprint(t.id, ",")), ".0", ""), ",")
			if cells[0] != fmt.Sprint(e.position) || !slices.Equal(cells[len(cells)-len(e.columns):], e.columns) {
				return fmt.Errorf("table.csv has %s, want entry %d with %q", lines[0], e.position, e.columns)
			}
			lines = lines[1:]
		}
	}
	if len(lines) > 0 {
		return fmt.Errorf("table.csv has %d lines too many", len(lines))
	}
	return nil
}

func TestRandomChainsPairEntriesAsANaiveModelDoes(t *testing.T) {
	const chains = 1000
	var withData, refused int
	for seed := range uint64(chains) {
		r, id := rand.New(rand.NewPCG(seed, 2)), work.ID{}.With(t.Name()).WithNumber(seed)
		m, source := randomPulses(r, seed%4 == 0)
		top := source.inRun(id, m)
		if m.dataset {
			v, _ := source.dataset(id, "key")
			top = valueNode(v)
		}
		for range 1 + r.IntN(6) {
			m.step()
		}
		err := m.comparePaired(top, "data.raw", m.trains)
		for i := 0; i < len(m.trains) && err == nil && !m.dataset; i++ {
			err = m.comparePaired(top, fmt.Sprintf("trains/%d.raw", m.trains[i].id), m.trains[i:i+1])
		}
		switch {
		case err != nil:
		case m.anyUnpaired() && !m.partial:
			refused++
		case m.hasColumns:
			err = m.compareTable(top)
		case slices.ContainsFunc(m.trains, func(t *pairedTrain) bool { return len(t.now()) > 0 }):
			withData++
		}
		if err != nil {
			t.Fatalf("seed %d: %s: %.600v", seed, strings.Join(m.path, "/"), err)
		}
	}
	if withData < chains/4 || refused < chains/20 {
		t.Errorf("of %d chains, only %d kept data and %d were refused", chains, withData, refused)
	}
}
