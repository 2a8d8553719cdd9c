package chunkstats

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runfs/hdf"
)

// These tests compare with what scripts/fixtures/chunkstats.py had from h5py.
var fixtures = []string{"unpaged", "paged"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readFixture(name string) []byte {
	return must(os.ReadFile("../../../testdata/chunkstats/" + name))
}

func open(data []byte) *hdf.File {
	return must(hdf.Open(bytes.NewReader(data), int64(len(data)), hdf.Options{Name: "fixture.h5"}))
}

func dataset(fixture, path string) *hdf.Dataset {
	return must(must(must(open(readFixture(fixture + ".h5")).Root()).Open(path)).Dataset())
}

// chunksByH5py has rows of offsets, byte offset, size and filter mask for each dataset.
func chunksByH5py(t *testing.T, fixture string) (chunks map[string][][]int64) {
	t.Helper()
	if err := json.Unmarshal(readFixture(fixture+".chunks.json"), &chunks); err != nil || len(chunks) == 0 {
		t.Fatalf("no chunks in the fixture: %v", err)
	}
	return chunks
}

func TestFileStatistics(t *testing.T) {
	for _, fixture := range fixtures {
		file := open(readFixture(fixture + ".h5"))
		decoded := hdf.ChunksDecoded()
		stats := must(OfFile(t.Context(), file))
		want := string(readFixture(fixture + ".json"))
		if diff := cmp.Diff(want, string(JSONLine(stats))); diff != "" {
			t.Errorf("%s: %s", fixture, diff)
		}
		if got := string(JSON(stats)); strings.ReplaceAll(got, ",\n", ",") != want {
			t.Errorf("%s: JSON differs from JSONLine in more than line breaks:\n%s", fixture, got)
		}
		if hdf.ChunksDecoded() != decoded {
			t.Errorf("%s: chunks were read", fixture)
		}
	}
}

func TestOtherLayoutsHaveNoStatistics(t *testing.T) {
	for _, path := range []string{"compact", "virtual"} {
		d := dataset("paged", path)
		if _, ok, err := OfDataset(d); ok || err != nil {
			t.Errorf("%s: got %v, %v", path, ok, err)
		}
		if stored := must(Stored(d)); stored.Len() != 0 || stored.Has([]int64{0}) || stored.Has(nil) {
			t.Errorf("%s has stored chunks", path)
		}
	}
}

func TestBrokenIndexIsAnError(t *testing.T) {
	// A version 1 B-tree node of type 1 is part of a chunk index.
	file := open(bytes.ReplaceAll(readFixture("unpaged.h5"), []byte("TREE\x01"), []byte("FREE\x01")))
	d := must(must(must(file.Root()).Open("grid")).Dataset())
	_, fileErr := OfFile(t.Context(), file)
	_, storedErr := Stored(d)
	_, indexErr := Index(2, []Part{{File: "a.h5", Dataset: d}})
	for _, err := range []error{fileErr, storedErr, indexErr} {
		if !errors.Is(err, hdf.ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCancelledWalk(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OfFile(ctx, open(readFixture("paged.h5"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestStored(t *testing.T) {
	for _, fixture := range fixtures {
		for path, rows := range chunksByH5py(t, fixture) {
			stored := must(Stored(dataset(fixture, path)))
			if stored.Len() != int64(len(rows)) {
				t.Fatalf("%s %s: %d chunks, want %d", fixture, path, stored.Len(), len(rows))
			}
			for i, row := range rows {
				want := row[:len(row)-3]
				if got := stored.Offset(int64(i)); !slices.Equal(got, want) || !stored.Has(want) {
					t.Errorf("%s %s: chunk %d is at %v, want %v", fixture, path, i, got, want)
				}
			}
		}
	}
	sparse := must(Stored(dataset("paged", "sparse")))
	// The last two have the number of the stored chunk at 20,40 in a flattened grid.
	for _, offset := range [][]int64{{0, 0}, {21, 40}, {20}, {20, 40, 0}, {0, 1_000_040}, {40, -999_960}} {
		if sparse.Has(offset) {
			t.Errorf("has a chunk at %v", offset)
		}
	}
}

func csvLines(file string, rows [][]int64) (text string) {
	for _, row := range rows {
		text += file + "," + strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ",") + "\n"
	}
	return text
}

func readAll(t *testing.T, x *IndexCSV) string {
	t.Helper()
	text := make([]byte, x.Size())
	if err := x.Fill(t.Context(), text, 0); err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestIndexOfEachDataset(t *testing.T) {
	headers := []string{1: "file,offset_0,byte_offset,size,filter_mask\n", 2: "file,offset_0,offset_1,byte_offset,size,filter_mask\n"}
	for _, fixture := range fixtures {
		for path, rows := range chunksByH5py(t, fixture) {
			d := dataset(fixture, path)
			rank := len(d.Shape())
			got := readAll(t, must(Index(rank, []Part{{File: "a.h5", Dataset: d}})))
			if diff := cmp.Diff(headers[rank]+csvLines("a.h5", rows), got); diff != "" {
				t.Errorf("%s %s: %s", fixture, path, diff)
			}
		}
	}
}

func TestIndexOfSeveralFilesAtAnyOffset(t *testing.T) {
	x := must(Index(2, []Part{
		{File: "b.h5", Dataset: dataset("paged", "grid")},
		{File: "none.h5", Dataset: dataset("paged", "no_chunks")},
		{File: `=a,"1".h5`, Dataset: dataset("unpaged", "grid")},
	}))
	want := "file,offset_0,offset_1,byte_offset,size,filter_mask\n" +
		csvLines("b.h5", chunksByH5py(t, "paged")["/grid"]) +
		csvLines(`"'=a,""1"".h5"`, chunksByH5py(t, "unpaged")["/grid"])
	if x.Size() != int64(len(want)) {
		t.Fatalf("size %d, want %d", x.Size(), len(want))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for off := range len(want) + 1 {
		p := make([]byte, random.IntN(min(len(want)-off, 3000)+1))
		if err := x.Fill(t.Context(), p, int64(off)); err != nil || string(p) != want[off:off+len(p)] {
			t.Fatalf("%d bytes at %d: %q, %v", len(p), off, p, err)
		}
	}
	if x.Fill(t.Context(), make([]byte, 2), x.Size()-1) == nil || x.Fill(t.Context(), nil, -1) == nil {
		t.Error("a read outside the text succeeded")
	}
	if _, err := Index(1, []Part{{File: "a.h5", Dataset: dataset("paged", "grid")}}); err == nil {
		t.Error("two axes fitted one column")
	}
}
