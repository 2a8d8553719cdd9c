package tree

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/index"
	"runfs/internal/run"
	"runfs/internal/view"
)

var (
	uint32Type = array.DType{Kind: array.Uint, Size: 4}
	entryShape = []int64{3, 4}
)

const entryLen = 12

// memorySource is a run.Backend whose values tell the part, row and position that they are at.
type memorySource struct {
	run.Backend
	indexes map[string]*index.Index // by key
}

func valueAt(part int, row, position int64) int { return part<<20 + int(row*entryLen+position) + 1 }

func (s memorySource) Legacy() string                           { return "" }
func (s memorySource) Keys() ([]string, error)                  { return slices.Sorted(maps.Keys(s.indexes)), nil }
func (s memorySource) GroupOf(key string) string                { return key }
func (s memorySource) Index(group string) (*index.Index, error) { return s.indexes[group], nil }
func (s memorySource) Key(string) (run.Key, error)              { return run.Stored{Parts: memoryKey{}}, nil }

type memoryKey struct{ run.Parts }

func (memoryKey) Varies() bool                          { return false }
func (memoryKey) Describe(int) (run.Description, error) { return run.Description{}, nil }

func (memoryKey) Form(int) run.Form {
	return run.Form{Element: datafile.Element{DType: uint32Type}, Shape: entryShape}
}

func (memoryKey) Open(part int) (array.Array, error) {
	const rows = 150
	var data []byte
	for row := range int64(rows) {
		for i := range int64(entryLen) {
			data = binary.LittleEndian.AppendUint32(data, uint32(valueAt(part, row, i)))
		}
	}
	return array.FromBytes(uint32Type, append([]int64{rows}, entryShape...), data), nil
}

// randomKey has three files, with gaps, rows of no train, and suspect, disordered and repeated trains.
func randomKey(r *rand.Rand, m *model) (*index.Index, map[uint64]modelTrain) {
	var spans []index.Span
	trains := map[uint64]modelTrain{}
	next, count := uint64(100), int64(2)
	for part := range 3 {
		row := int64(0)
		for range r.IntN(14) {
			id, suspect := next, r.IntN(8) == 0
			next += uint64(1 + r.IntN(8)/7)
			if r.IntN(15) == 0 {
				id = uint64(100 + r.IntN(40))
			}
			if r.IntN(3) == 0 {
				count = r.Int64N(7)
			}
			row += r.Int64N(10) / 9
			spans = index.AppendSpan(spans, index.Span{Train: id, Trains: 1, Row: row, Count: count, Part: int32(part), Suspect: suspect})
			train := modelTrain{suspect: suspect}
			for end := row + count; row < end; row++ {
				entry := make(modelEntry, entryLen)
				for i := range entry {
					entry[i] = valueAt(part, row, int64(i))
				}
				train.entries = append(train.entries, entry)
			}
			if earlier, repeated := trains[id]; !repeated || earlier.suspect && !suspect {
				trains[id] = train
			}
			m.valid[id] = m.valid[id] || !suspect
		}
	}
	return index.New(spans, nil), trains
}

func randomRun(r *rand.Rand) (*run.Run, *model) {
	m := &model{valid: map[uint64]bool{}, keys: map[string]map[uint64]modelTrain{}, shape: []int{3, 4}, itemSize: 4}
	made := &run.Run{Sources: map[string]*run.Source{}, Cache: cache.New(1 << 20)}
	for _, name := range []string{shownKey, headerKey, otherKey} {
		source := path.Dir(name)
		if made.Sources[source] == nil {
			made.Sources[source] = &run.Source{ID: made.ID.With(source), Name: source, Backend: memorySource{indexes: map[string]*index.Index{}}}
		}
		made.Sources[source].Backend.(memorySource).indexes[path.Base(name)], m.keys[name] = randomKey(r, m)
	}
	m.trains = slices.Sorted(maps.Keys(m.valid))
	made.Trains = slices.Clone(m.trains)
	made.Suspect = slices.DeleteFunc(slices.Clone(m.trains), func(train uint64) bool { return m.valid[train] })
	return made, m
}

// randomChain is a path to the key, with selectors in the run, the source and the key.
func randomChain(r *rand.Rand, m *model) string {
	original := map[string]map[uint64]modelTrain{}
	for name, trains := range m.keys {
		original[name] = maps.Clone(trains)
	}
	var steps []string
	for range r.IntN(2) {
		steps = append(steps, m.narrowTrains(r, original))
	}
	steps = append(steps, "sources", camera)
	if r.IntN(3) == 0 {
		steps = append(steps, m.narrowTrains(r, original))
	}
	if r.IntN(5) == 0 {
		m.keep(func(_ int, train uint64) bool { return m.has(shownKey, train) || m.has(headerKey, train) })
		steps = append(steps, "@nonempty")
	}
	steps = append(steps, path.Base(shownKey))
	for range r.IntN(5) {
		if r.IntN(4) == 0 {
			steps = append(steps, m.narrowTrains(r, original))
		} else {
			steps = append(steps, m.narrowKey(r))
		}
	}
	return strings.Join(steps, "/")
}

func walk(node *Node, names string) (*Node, error) {
	for name := range strings.SplitSeq(names, "/") {
		var err error
		if node, err = node.Lookup(context.Background(), name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return node, nil
}

func compareFile(r *rand.Rand, folder *Node, name string, want modelFile) error {
	node, err := walk(folder, name)
	if err != nil {
		return err
	}
	xattrs, err := node.Xattrs(context.Background())
	shape := Xattr{"user.shape", strings.ReplaceAll(fmt.Sprint(want.shape), " ", ",")}
	if err != nil || !slices.Contains(xattrs, shape) || node.Content.Size() != int64(len(want.data)) {
		return fmt.Errorf("got %d bytes, %v, %v; want %d bytes, %v", node.Content.Size(), xattrs, err, len(want.data), shape)
	}
	for try := 0; try < 4 && len(want.data) > 0; try++ {
		start, end := 0, len(want.data)
		if try > 0 {
			start = r.IntN(end)
			end = start + 1 + r.IntN(end-start)
		}
		got := make([]byte, end-start)
		if err := node.Content.Fill(context.Background(), got, int64(start)); err != nil || !bytes.Equal(got, want.data[start:end]) {
			return fmt.Errorf("bytes %d to %d: got %x, %v; want %x", start, end, got, err, want.data[start:end])
		}
	}
	return nil
}

func compareTrainListing(folder *Node, m *model) error {
	trains, err := folder.Lookup(context.Background(), "trains")
	if err != nil {
		return err
	}
	listing, err := trains.List(context.Background())
	if err != nil {
		return err
	}
	var got, want []string
	for i := range listing.Len() {
		got = append(got, listing.At(i).Name)
	}
	for _, train := range m.trains {
		if m.has(shownKey, train) {
			want = append(want, fmt.Sprintf("%d.npy", train), fmt.Sprintf("%d.raw", train))
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("trains/ lists %v, want %v", got, want)
	}
	return nil
}

func TestRandomChainsOfSelectorsAgreeWithANaiveModel(t *testing.T) {
	const chains = 1500
	withData := 0
	for seed := range uint64(chains) {
		r := rand.New(rand.NewPCG(seed, 0))
		made, m := randomRun(r)
		chain := randomChain(r, m)
		folder, err := walk(Run(view.OfRun(made, nil, view.Naming{})), chain)
		if err == nil {
			err = compareTrainListing(folder, m)
		}
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, chain, err)
		}
		files := m.files()
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if err := compareFile(r, folder, name, files[name]); err != nil {
				t.Fatalf("seed %d: %s/%s: %v", seed, chain, name, err)
			}
		}
		if len(files["data.raw"].data) > 0 {
			withData++
		}
	}
	if withData < chains/2 {
		t.Errorf("only %d of %d chains kept any data", withData, chains)
	}
}
