package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"runfs/cmd/runfs/internal/export"
	"runfs/hdf"
	"runfs/internal/mounttest"
	"runfs/layout"
)

// unpacked returns the path of a file that scripts/fixtures/hdf5_costs.py wrote.
func unpacked(t *testing.T, name string) string {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(readFile(t, mounttest.Path("testdata", "hdf5", name+".hdf5.gz"))))
	noError(t, err)
	data, err := io.ReadAll(r)
	noError(t, err)
	path := filepath.Join(mounttest.TempDir(t), name+".h5")
	noError(t, os.WriteFile(path, data, 0o644))
	return path
}

// deepFrames is the formula of the datasets in deep.hdf5.
func deepFrames(keep func(frame, row, column int) bool) (data []byte) {
	for i := range 64 << 16 {
		if frame, row, column := i>>16, i>>8&255, i&255; keep == nil || keep(frame, row, column) {
			data = binary.LittleEndian.AppendUint32(data, uint32((frame+row+column/32)%251))
		}
	}
	return data
}

func TestLargeReadsOfPlainDataAreSpliced(t *testing.T) {
	source, want := unpacked(t, "deep"), deepFrames(nil)
	d := mounttest.Mount(t, "--direct-io", source)
	for _, name := range []string{"plain/data.npy", "plain/data.raw"} {
		before := d.Counter(t, "fuse", "bytes_mapped")
		if !bytes.HasSuffix(readFile(t, d.Path(name)), want) {
			t.Errorf("%s has wrong bytes", name)
		}
		if mapped := d.Counter(t, "fuse", "bytes_mapped") - before; mapped < 10<<20 {
			t.Errorf("%s: only %d bytes were mapped", name, mapped)
		}
	}
}

// Whenever the source is cut, a reader gets right bytes and then an error, and the daemon lives.
func TestSourceIsTruncatedUnderASplicedRead(t *testing.T) {
	want := deepFrames(nil)
	for _, readFirst := range []int{1 << 20, 3<<20 + 100, 6 << 20} {
		source := unpacked(t, "deep")
		d := mounttest.Mount(t, "--direct-io", source)
		file, got := openFile(t, d.Path("plain/data.raw")), make([]byte, len(want))
		_, err := io.ReadFull(file, got[:readFirst])
		noError(t, err)
		noError(t, os.Truncate(source, 4096))
		n, err := io.ReadFull(file, got[readFirst:])
		if n += readFirst; !bytes.Equal(got[:n], want[:n]) || !errors.Is(err, syscall.ESTALE) || d.Exited() {
			t.Errorf("after %d bytes: %v", n, err)
		}
	}
}

func TestPassesInChunkOrderDecodeOnce(t *testing.T) {
	source := unpacked(t, "deep")
	for path, c := range map[string]struct {
		chunks int64
		keep   func(frame, row, column int) bool
	}{
		"deep":  {128, nil},
		"inner": {128, nil},
		"deep/@roi=:,37:250:3,5:200": {2 * 7 * 7, func(_, row, column int) bool {
			return row >= 37 && row < 250 && row%3 == 1 && column >= 5 && column < 200
		}},
	} {
		counted := func(what string, pass func(*layout.Tree)) {
			tree, err := layout.Open([]string{source}, layout.Options{CacheSize: 4 << 20})
			noError(t, err)
			defer tree.Close()
			before := hdf.ChunksDecoded()
			pass(tree)
			if hdf.ChunksDecoded()-before != c.chunks {
				t.Errorf("%s of %s: %d decodes of %d chunks", what, path, hdf.ChunksDecoded()-before, c.chunks)
			}
		}
		want := deepFrames(c.keep)
		counted("export", func(tree *layout.Tree) {
			dest := filepath.Join(t.TempDir(), "out.npy")
			plan, err := export.Prepare(t.Context(), tree, path+"/data.npy", dest, export.Options{Jobs: 2})
			noError(t, err)
			_, err = plan.Run(t.Context())
			noError(t, err)
			if !bytes.HasSuffix(readFile(t, dest), want) || !bytes.HasPrefix(readFile(t, dest), []byte("\x93NUMPY")) {
				t.Errorf("the export of %s has wrong bytes", path)
			}
		})
		counted("summary", func(tree *layout.Tree) {
			sum := 0.0
			for i := 0; i < len(want); i += 4 {
				sum += float64(want[i])
			}
			if got := summaryOf(t, tree, path); got.Count != float64(len(want)/4) || got.Mean != sum/got.Count {
				t.Errorf("%s: %+v", path, got)
			}
		})
	}
}

type valuesSummary struct{ Count, Min, Max, Mean, Std, NaNs float64 }

func summaryOf(t *testing.T, tree *layout.Tree, path string) (s valuesSummary) {
	t.Helper()
	var text bytes.Buffer
	noError(t, copyFile(t.Context(), &text, tree, path+"/stats/summary.json"))
	noError(t, json.Unmarshal(text.Bytes(), &s))
	return s
}

// Each of these has 2⁴⁰ elements, of which only 1, 2, 3 and 4 were written. Reading all would take hours.
func TestStatisticsSkipUnwrittenChunksWhateverTheFill(t *testing.T) {
	tree, err := layout.Open([]string{unpacked(t, "sparse")}, layout.Options{})
	noError(t, err)
	defer tree.Close()
	const n = 1 << 40
	minusOne := valuesSummary{n, -1, 4, -1 + 14.0/n, math.Sqrt(54.0/n - 196.0/n/n), 0}
	for path, want := range map[string]valuesSummary{
		"fill -1":           minusOne,
		"fill -1/@dtype=f8": minusOne,
		"virtual -1":        minusOne,
		"fill -1/@nan=-1":   {4, 1, 4, 2.5, math.Sqrt(1.25), n - 4},
		"vast/@nan=0":       {6, 1, 1, 1, 0, 12<<30 - 6},
		"fill nan":          {4, 1, 4, 2.5, math.Sqrt(1.25), n - 4},
	} {
		got := summaryOf(t, tree, path)
		if math.Abs(got.Std/want.Std-1) < 1e-12 {
			got.Std = want.Std
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
	// Column 11 has the 4 in one of its 2³⁰ rows.
	const rows = 1 << 30
	for path, want := range map[string]float64{
		"fill -1/stats/mean.npy":          -1 + 5.0/rows,
		"fill -1/@dtype=f8/stats/sum.npy": 5 - rows,
		"virtual -1/stats/std.npy":        5 * math.Sqrt(rows-1) / rows,
		"fill nan/stats/mean.npy":         4,
		"fill -1/@nan=-1/stats/mean.npy":  4,
	} {
		var npy bytes.Buffer
		noError(t, copyFile(t.Context(), &npy, tree, path))
		if got := math.Float64frombits(binary.LittleEndian.Uint64(npy.Bytes()[npy.Len()-8*(1024-11):])); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestVirtualDatasetOverSparseDataHasHoles(t *testing.T) {
	d, copied := mounttest.Mount(t, unpacked(t, "sparse")), filepath.Join(t.TempDir(), "copy")
	mounttest.Output(t, mounttest.Shell(t, d.Root, `cp vast/data.raw "$1"`, copied))
	got := make([]byte, 8)
	_, err := openFile(t, copied).ReadAt(got, 4*(12<<29+5))
	noError(t, err)
	if !bytes.Equal(got, []byte{0, 0, 0, 0, 1, 0, 0, 0}) {
		t.Errorf("got %v", got)
	}
	if served := d.Counter(t, "fuse", "bytes_read"); served > 1<<20 {
		t.Errorf("copying 24 stored bytes read %d", served)
	}
}
