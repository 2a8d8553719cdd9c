package format

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
)

func trainIDs(count int64) array.Array {
	ids := make([]uint64, count)
	for i := range ids {
		ids[i] = 10000 + uint64(i)
	}
	return array.FromBytes(array.Uint64, []int64{count}, pack(ids))
}

func mustCSV(t testing.TB, ids, a array.Array) Content {
	t.Helper()
	c, err := CSV(t.Context(), ids, a)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func parseCSV(t *testing.T, c Content) [][]string {
	t.Helper()
	lines, err := csv.NewReader(bytes.NewReader(readAll(t, c))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestCSVText(t *testing.T) {
	record := structOf(
		array.Field{Name: "=a,b", Type: array.DType{Kind: array.Bool, Size: 1}},
		array.Field{Name: "in", Type: structOf(array.Field{Name: "v", Type: u1, Shape: []int64{2}})},
	)
	for _, c := range []struct {
		ids   array.Array
		dtype array.DType
		shape []int64
		data  []byte
		want  string
	}{
		{trainIDs(2), f4, []int64{2}, pack([]float32{-0.1, float32(math.Inf(-1))}), "train_id,value\n10000,-0.1\n10001,-inf\n"},
		{nil, u1, []int64{1, 2, 2}, pack("\x01\x02\x03\x04"), "value_0_0,value_0_1,value_1_0,value_1_1\n1,2,3,4\n"},
		{nil, array.Complex128, nil, pack(1 - 2i), "value.real,value.imag\n1.0,-2.0\n"},
		{nil, record, []int64{1}, pack("\x01\x02\x03"), "\"'=a,b\",in.v_0,in.v_1\n1,2,3\n"},
		{nil, record, []int64{0, 1}, nil, "\"value_0.=a,b\",value_0.in.v_0,value_0.in.v_1\n"},
		{nil, array.Timestamp, []int64{1}, pack(int64(1650001000167326805)), "value\n2022-04-15T05:36:40.167326805\n"},
		{trainIDs(0), u1, []int64{0, 2}, nil, "train_id,value_0,value_1\n"},
		{trainIDs(2), u1, []int64{2, 0}, nil, "train_id\n10000\n10001\n"},
		{nil, u1, []int64{2, 0}, nil, "\n\n\n"},
		{nil, text(2), []int64{2}, pack("  a "), "value\n\"  \"\na \n"}, // pandas skips a line of spaces
	} {
		if got := readAll(t, mustCSV(t, c.ids, array.FromBytes(c.dtype, c.shape, c.data))); string(got) != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCSVStrings(t *testing.T) {
	for value, want := range map[string]string{
		"": "", `5 μm, "fine"`: `5 μm, "fine"`, "a\nb": "a\nb", "a\x00\xb5": "a\uFFFD\uFFFD",
		"=1+1": "'=1+1", "-1+2": "'-1+2", "+A1": "'+A1", "@SUM(1,2)": "'@SUM(1,2)", "\t=1": "'\t=1", " =1": "' =1",
		"-inf": "'-inf", "-1.5e3": "-1.5e3", "a=b": "a=b",
	} {
		data := append([]byte(value), make([]byte, 20-len(value))...)
		lines := parseCSV(t, mustCSV(t, nil, array.FromBytes(text(20), []int64{1}, data)))
		if len(lines) != 2 || lines[1][0] != want {
			t.Errorf("%q: got %q, want %q", value, lines, want)
		}
	}
}

func TestCSVReadsBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, shape := range [][]int64{{20000, 1}, {700, 33}, {3, pieceCells}, {2, 3*pieceCells + 1}} {
		values := make([]float64, array.Count(shape))
		for i := range values {
			values[i] = random.NormFloat64() * math.Pow10(random.IntN(50)-25)
		}
		lines := parseCSV(t, mustCSV(t, trainIDs(shape[0]), array.FromBytes(array.Float64, shape, pack(values))))
		if int64(len(lines)) != shape[0]+1 || lines[0][shape[1]] != fmt.Sprint("value_", shape[1]-1) {
			t.Fatalf("shape %v: %d lines, or a wrong header", shape, len(lines))
		}
		for row, line := range lines[1:] {
			for column, cell := range line {
				want := float64(10000 + row)
				if column > 0 {
					want, values = values[0], values[1:]
				}
				if got, err := strconv.ParseFloat(cell, 64); got != want {
					t.Fatalf("shape %v, line %d, cell %d: got %v, %v, want %v", shape, row, column, got, err, want)
				}
			}
		}
	}
}

func TestCSVReadsOnlyWhatIsNear(t *testing.T) {
	for _, shape := range [][]int64{{1, 400_000}, {400_000}} {
		a := countingArray(u2, shape...)
		c := mustCSV(t, nil, a)
		if a.bytes.Swap(0) != array.ByteLen(a) || c.(Weighty).Weight() > 1<<20 {
			t.Errorf("shape %v: sizing took more than a pass, or a MiB", shape)
		}
		readRange(t, c, c.Size()-5000, 4096)
		if a.bytes.Swap(0) > 2*2*pieceCells {
			t.Errorf("shape %v: a far read took more than two pieces", shape)
		}
		for off := int64(0); off < c.Size(); off += 4096 {
			readRange(t, c, off, min(4096, c.Size()-off))
		}
		if got := a.bytes.Load(); got != array.ByteLen(a) {
			t.Errorf("shape %v: small reads took %d bytes of %d", shape, got, array.ByteLen(a))
		}
	}
}

func TestCSVErrors(t *testing.T) {
	for _, shape := range [][]int64{{100_000_001}, {2, 50_000_001}, {0, 1 << 40, 1 << 40}, {1 << 40, 0}} {
		if _, err := CSV(t.Context(), nil, countingArray(u1, shape...)); !errors.Is(err, fault.ErrTooLarge) {
			t.Errorf("shape %v: got %v", shape, err)
		}
	}
	a := countingArray(u1, 50000)
	c := mustCSV(t, nil, a)
	a.err = errors.New("bad chunk")
	if _, err := CSV(t.Context(), nil, a); !errors.Is(err, a.err) || !errors.Is(c.Fill(t.Context(), make([]byte, 9), 99), a.err) {
		t.Error("unreadable data gave text")
	}
	if _, err := CSV(t.Context(), nil, array.FromBytes(u1, []int64{50000}, nil)); err == nil {
		t.Error("a panic while sizing gave text")
	}
	data := make([]byte, 50000)
	c = mustCSV(t, nil, array.FromBytes(u1, []int64{50000}, data))
	data[0] = 10
	if err := c.Fill(t.Context(), make([]byte, 9), 99); !errors.Is(err, fault.ErrChanged) {
		t.Errorf("changed data: got %v", err)
	}
}

func TestStreamWithMorePiecesThanCheckpoints(t *testing.T) {
	const pieces = 3*maxCheckpoints + 2
	format := func(_ context.Context, dst []byte, i int64) ([]byte, error) {
		return append(dst, strings.Repeat(strconv.FormatInt(i, 10), int(i%3))...), nil
	}
	var want []byte
	for i := range int64(pieces) {
		want, _ = format(t.Context(), want, i)
	}
	c, err := newStream(t.Context(), pieces, format)
	if err != nil || len(c.(*stream).checkpoints) > maxCheckpoints {
		t.Fatalf("too many checkpoints, or %v", err)
	}
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			if !bytes.Equal(readAll(t, c), want) {
				t.Error("wrong text")
			}
		})
	}
	readers.Wait()
}

func TestTable(t *testing.T) {
	const trains = 5000
	dense, gappy := countingArray(u1, trains), countingArray(u1, trains)
	c, err := Table(t.Context(), trainIDs(trains), []Column{
		{"dense", dense, func(train int64) (int64, bool) { return train, true }, nil},
		{"-gappy", gappy, func(train int64) (int64, bool) { return train/3 + train/100, train%3 == 0 }, nil},
		{"none", countingArray(array.Complex128, 0), func(int64) (int64, bool) { return 0, false }, nil},
	})
	if err != nil || dense.reads.Load() > 10 {
		t.Fatalf("%d reads, %v", dense.reads.Load(), err)
	}
	want := [][]string{{"train_id", "dense", "'-gappy", "none.real", "none.imag"}}
	for train := range trains {
		line := []string{strconv.Itoa(10000 + train), strconv.Itoa(train % 251), "", "", ""}
		if train%3 == 0 {
			line[2] = strconv.Itoa((train/3 + train/100) % 251)
		}
		want = append(want, line)
	}
	if got := parseCSV(t, c); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q..., want %q...", got[:5], want[:5])
	}
	beyond := Column{"short", countingArray(u1, 1), func(train int64) (int64, bool) { return train, true }, nil}
	if _, err := Table(t.Context(), trainIDs(2), []Column{beyond}); err == nil || !strings.Contains(err.Error(), "short") {
		t.Errorf("an entry beyond its column: got %v", err)
	}
}

// BenchmarkCSV sizes and reads a million floats, beside writing them once with encoding/csv.
func BenchmarkCSV(b *testing.B) {
	values, random := make([]float32, 1000*1000), rand.New(rand.NewPCG(7, 8))
	for i := range values {
		values[i] = 1000 * random.Float32()
	}
	a := array.FromBytes(f4, []int64{1000, 1000}, pack(values))
	b.Run("runfs", func(b *testing.B) {
		for b.Loop() {
			c := mustCSV(b, nil, a)
			for off := int64(0); off < c.Size(); off += 128 << 10 {
				readRange(b, c, off, min(128<<10, c.Size()-off))
			}
		}
	})
	b.Run("encoding-csv", func(b *testing.B) {
		for b.Loop() {
			writer, line := csv.NewWriter(new(bytes.Buffer)), make([]string, 1000)
			for row := range slices.Chunk(values, 1000) {
				for i, x := range row {
					line[i] = strconv.FormatFloat(float64(x), 'g', -1, 32)
				}
				if err := writer.Write(line); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
