package stats

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/format"
)

var (
	defaults = Settings{RTol: 1e-5}
	boolean  = array.DType{Kind: array.Bool, Size: 1}
	text2    = array.DType{Kind: array.Bytes, Size: 2}
	inf, nan = math.Inf(1), math.NaN()
)

// arrayOf has one axis, unless a shape is given.
func arrayOf(t array.DType, values any, shape ...int64) array.Array {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	if shape == nil {
		shape = []int64{int64(len(data) / t.Size)}
	}
	return array.FromBytes(t, shape, data)
}

func floats(values ...float64) array.Array { return arrayOf(array.Float64, values) }

// island is an array that is a hole but for the elements of land, from start on.
type island struct {
	array.Array
	shape       []int64
	start, read int64
	err         error
}

func (s *island) Shape() []int64   { return s.shape }
func (s *island) Density() float64 { return 0 }

func (s *island) Read(ctx context.Context, first int64, dst []byte) error {
	s.read += int64(len(dst))
	return errors.Join(s.err, s.Array.Read(context.Background(), first-s.start, dst))
}

func (s *island) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	end := s.start + array.Len(s.Array)
	switch {
	case hole && s.start <= first:
		return max(first, end), nil
	case hole:
		return first, nil
	case first < end:
		return max(first, s.start), nil
	}
	return array.Len(s), nil
}

func summaryJSON(t *testing.T, a array.Array) string {
	t.Helper()
	s, err := Summary(t.Context(), reduce.Input{Values: a})
	text, jsonErr := format.CompactJSON(s)
	if err != nil || jsonErr != nil {
		t.Fatal(err, jsonErr)
	}
	return string(text)
}

func checkSummary(t *testing.T, a array.Array, want map[string]json.Number) {
	t.Helper()
	var got map[string]json.Number
	if err := json.Unmarshal([]byte(summaryJSON(t, a)), &got); err != nil {
		t.Fatal(err)
	}
	for name, number := range want {
		x, _ := got[name].Float64()
		y, _ := number.Float64()
		isRounded := name == "mean" || name == "std"
		if got[name] != number && (!isRounded || math.Abs(x-y) > 1e-14*math.Abs(y)) {
			t.Errorf("%s is %s, want %s", name, got[name], number)
		}
	}
}

func TestAgainstNumPy(t *testing.T) {
	var cases []struct {
		Name, Data string
		DType      array.DType
		Shape      []int64
		Summary    map[string]json.Number
		Reduced    map[string][]float64
	}
	file, err := os.ReadFile("../../../testdata/formats/statistics.json")
	if err := errors.Join(err, json.Unmarshal(file, &cases)); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			data, _ := hex.DecodeString(c.Data)
			a := array.FromBytes(c.DType, c.Shape, data)
			checkSummary(t, a, c.Summary)
			precision := 1e-12
			if c.DType.Kind == array.Float {
				precision = map[int]float64{2: 1e-3, 4: 1e-6, 8: 1e-12}[c.DType.Size]
			}
			for method, want := range c.Reduced {
				text, err := Value(t.Context(), a, Settings{RTol: 1e-3, ATol: 40, Reduce: method})
				matches := slices.EqualFunc(strings.Fields(text), want, func(word string, y float64) bool {
					x, err := strconv.ParseFloat(word, 64)
					return err == nil && math.Abs(x-y) <= precision*math.Abs(y)
				})
				if !matches || errors.Is(err, fault.ErrNotConstant) != (want == nil) {
					t.Errorf("%s: got %q, %v, want %v", method, text, err, want)
				}
			}
		})
	}
}

func TestSummaryEdges(t *testing.T) {
	for _, c := range []struct {
		a    array.Array
		want string
	}{
		{floats(), `{"count":0,"min":null,"max":null,"mean":null,"std":null,"nans":0}`},
		{floats(nan), `{"count":0,"min":null,"max":null,"mean":null,"std":null,"nans":1}`},
		{floats(1, inf), `{"count":2,"min":1.0,"max":"inf","mean":"inf","std":"nan","nans":0}`},
		{floats(-inf, inf), `{"count":2,"min":"-inf","max":"inf","mean":"nan","std":"nan","nans":0}`},
		{floats(slices.Repeat([]float64{0.1}, 9999)...), `{"count":9999,"min":0.1,"max":0.1,"mean":0.1,"std":0.0,"nans":0}`},
		{arrayOf(boolean, []bool{true, false}), `{"count":2,"min":0,"max":1,"mean":0.5,"std":0.5,"nans":0}`},
	} {
		if got := summaryJSON(t, c.a); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSummaryOfManyBatchesMatchesExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 30000)
	exact := func(x float64) *big.Float { return new(big.Float).SetPrec(999).SetFloat64(x) }
	mean, variance := exact(0), exact(0)
	for i := range values {
		values[i] = 1e14 + float64(i/5000) + random.NormFloat64()
		mean.Add(mean, exact(values[i]))
	}
	mean.Quo(mean, exact(30000))
	for _, x := range values {
		d := exact(x)
		variance.Add(variance, d.Mul(d.Sub(d, mean), d))
	}
	std := variance.Sqrt(variance.Quo(variance, exact(30000)))
	checkSummary(t, floats(values...), map[string]json.Number{
		"mean": json.Number(mean.Text('g', 20)), "std": json.Number(std.Text('g', 20)),
	})
}

func TestHolesAreZerosThatAreNotRead(t *testing.T) {
	for _, land := range []array.Array{floats(-4, -4), arrayOf(array.Int64, []int64{-4, -4})} {
		vast := &island{Array: land, shape: []int64{1e12, 2}, start: 1e9 + 1}
		checkSummary(t, vast, map[string]json.Number{"count": "2000000000000", "mean": "-4e-12", "std": "3.999999999998e-06"})
		if got, err := Value(t.Context(), vast, Settings{ATol: 5, Reduce: "mean"}); got != "-4e-12 -4e-12\n" {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestMediansMatchSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		rows, width := 1+random.Int64N(1<<random.IntN(12)), 1+random.Int64N(4)
		values, spread := make([]int64, rows*width), random.IntN(64)
		start := random.Int64N(rows * width)
		land := values[start : start+1+random.Int64N(rows*width-start)]
		for i := range land {
			land[i] = int64(random.Uint64()) >> spread
		}
		a := &island{Array: arrayOf(array.Int64, land), shape: []int64{rows, width}, start: start}
		text, err := Value(t.Context(), a, Settings{ATol: inf})
		if err != nil || int64(len(strings.Fields(text))) != width {
			t.Fatal(text, err)
		}
		for column, word := range strings.Fields(text) {
			var sorted []int64
			for row := range slices.Chunk(values, int(width)) {
				sorted = append(sorted, row[column])
			}
			slices.Sort(sorted)
			want := new(big.Rat).Add(big.NewRat(sorted[(rows-1)/2], 2), big.NewRat(sorted[rows/2], 2))
			if got, ok := new(big.Rat).SetString(word); !ok || got.Cmp(want) != 0 {
				t.Fatalf("shape %v: got %s, want %s", a.shape, word, want.FloatString(1))
			}
		}
	}
}

func TestValue(t *testing.T) {
	const large = 1<<64 - 2
	for i, c := range []struct {
		a        array.Array
		settings Settings
		want     string
		err      error
	}{
		{array.FromBytes(array.Int64, nil, make([]byte, 8)), defaults, "0\n", nil},
		{arrayOf(array.Uint64, []uint64{large, large, large + 1}), defaults, "18446744073709551614\n", nil},
		{arrayOf(array.Uint64, []uint64{large, large, large + 1}), Settings{}, "", fault.ErrNotConstant},
		{arrayOf(array.Int64, []int64{1, 2, 3, 4}, 1, 2, 2), defaults, "1 2\n3 4\n", nil},
		{floats(1, 3), Settings{ATol: 1}, "2.0\n", nil},
		{floats(1, 3), Settings{RTol: 0.49}, "", fault.ErrNotConstant},
		{floats(1, 100), Settings{RTol: 1, Reduce: "max"}, "100.0\n", nil},
		{floats(1.7e308, 1.7e308, 1.6e308, 1.6e308), Settings{RTol: 1, Reduce: "mean"}, "1.6499999999999999e+308\n", nil},
		{floats(0, math.Copysign(0, -1)), defaults, "0.0\n", nil},
		{floats(inf, inf), defaults, "inf\n", nil},
		{floats(inf, inf, 1), defaults, "", fault.ErrNotConstant},
		{floats(nan), defaults, "", fault.ErrNotConstant},
		{floats(), defaults, "", fault.ErrNoData},
		{floats(1), Settings{Reduce: "sum"}, "", fault.ErrInvalid},
		{floats(1), Settings{RTol: -1}, "", fault.ErrInvalid},
		{arrayOf(array.Complex128, []complex128{1 - 2i, 1 - 2i, 4 + 2i}), Settings{ATol: 5}, "1.0-2.0j\n", nil},
		{arrayOf(array.Complex128, []complex128{1 - 2i, 1 - 2i, 4 + 2i}), Settings{ATol: 4.9}, "", fault.ErrNotConstant},
		{arrayOf(boolean, []bool{true, false, true, false}, 2, 2), defaults, "1 0\n", nil},
		{arrayOf(boolean, []bool{true, false}), Settings{ATol: 9}, "", fault.ErrNotConstant},
		{arrayOf(text2, []byte("a\x00a\x00")), Settings{Reduce: "median"}, "a\n", nil},
		{arrayOf(text2, []byte("a\x00ab")), defaults, "", fault.ErrNotConstant},
		{arrayOf(text2, []byte("ab")), Settings{Reduce: "mean"}, "", fault.ErrInvalid},
		{&island{Array: arrayOf(text2, []byte("ab")), shape: []int64{2}}, defaults, "", fault.ErrNotConstant},
		{&island{Array: floats(), shape: []int64{1, 1e9}}, defaults, "", fault.ErrTooLarge},
	} {
		if got, err := Value(t.Context(), c.a, c.settings); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("case %d: got %q, %v, want %q, %v", i, got, err, c.want, c.err)
		}
	}
}

func TestValueStopsAtTheFirstSignOfChange(t *testing.T) {
	a := &island{Array: floats(slices.Repeat([]float64{1, 2}, 1<<17)...), shape: []int64{1 << 18}}
	if _, err := Value(t.Context(), a, defaults); !errors.Is(err, fault.ErrNotConstant) || a.read > firstBlockBytes {
		t.Errorf("got %v after %d bytes", err, a.read)
	}
}

func TestUnreadableDataIsAnError(t *testing.T) {
	a := &island{Array: floats(1), shape: []int64{1}, err: errors.New("bad chunk")}
	_, summaryErr := Summary(t.Context(), reduce.Input{Values: a})
	if _, err := Value(t.Context(), a, defaults); !errors.Is(err, a.err) || !errors.Is(summaryErr, a.err) {
		t.Errorf("got %v and %v", err, summaryErr)
	}
}

func BenchmarkSummary(b *testing.B) {
	data := make([]byte, 16<<20)
	for i := range data {
		data[i] = byte(i % 61)
	}
	for _, t := range []array.DType{{Kind: array.Uint, Size: 2}, {Kind: array.Float, Size: 4}, array.Float64} {
		b.Run(t.String()[1:], func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Summary(b.Context(), reduce.Input{Values: array.FromBytes(t, []int64{int64(len(data) / t.Size)}, data)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
