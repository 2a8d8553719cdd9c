package bp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"runfs/bp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// files is a dataset in memory.
type files map[string][]byte

func load(name string) files {
	all, folder := files{}, filepath.Join("..", "testdata", "bp", name)
	for _, entry := range must(os.ReadDir(folder)) {
		all[entry.Name()] = must(os.ReadFile(filepath.Join(folder, entry.Name())))
	}
	return all
}

func (f files) with(name string, data []byte) files {
	changed := maps.Clone(f)
	changed[name] = data
	return changed
}

func (f files) withByte(name string, at int64, value byte) files {
	data := bytes.Clone(f[name])
	data[at] = value
	return f.with(name, data)
}

func (f files) folder(_ context.Context, name string) (io.ReaderAt, int64, error) {
	if f[name] == nil {
		return nil, 0, fs.ErrNotExist
	}
	return bytes.NewReader(f[name]), int64(len(f[name])), nil
}

func (f files) open(tb testing.TB) (*bp.Dataset, error) {
	return bp.Open(tb.Context(), f.folder, bp.Options{Name: "d.bp"})
}

// values is what ADIOS2 read of a variable in a step.
type values struct {
	DType string
	Shape []int64
	Data  []byte
}

// expected is by dataset, step and variable.
func expected() (all map[string][]map[string]values) {
	if err := json.Unmarshal(must(os.ReadFile("../testdata/bp/expected.json")), &all); err != nil {
		panic(err)
	}
	return all
}

func count(shape []int64) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= length
	}
	return n
}

// readAll is the bytes of a variable, or of its first mebibyte.
func readAll(ctx context.Context, d *bp.Dataset, step int, name string) ([]byte, error) {
	a, err := d.Array(ctx, step, name)
	if err != nil {
		return nil, err
	}
	if a.Kind == bp.GlobalValue || a.Kind == bp.LocalValue {
		return append(bytes.Join(a.Values, nil), a.Value...), nil
	}
	data := bytes.Repeat([]byte{0xa5}, int(min(1<<20, count(a.Shape)*a.Type.Size())))
	return data, a.Read(ctx, nil, 0, data)
}
