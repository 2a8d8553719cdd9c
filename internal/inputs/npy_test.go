package inputs

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"runfs/internal/array"
)

type memoryReader struct{ *bytes.Reader }

func (r memoryReader) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return r.ReadAt(p, offset)
}

func npyFile(version byte, header string, values ...byte) []byte {
	file := append([]byte(npyMagic), version, 0)
	if version == 1 {
		file = binary.LittleEndian.AppendUint16(file, uint16(len(header)))
	} else {
		file = binary.LittleEndian.AppendUint32(file, uint32(len(header)))
	}
	return slices.Concat(file, []byte(header), values)
}

func TestNPYHeadersOfOtherWritersAreUnderstood(t *testing.T) {
	for header, want := range map[string][]int64{
		`{'descr': '|u1', 'fortran_order': False, 'shape': (), }`:       nil,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 3L), }`: {2, 3},
		`{"shape":(6,),"fortran_order":True,"descr":"u1"}`:              {6},
		`{'descr': '<f8', 'fortran_order': False, 'shape': (0, 9)}`:     {0, 9},
	} {
		for _, version := range []byte{1, 2, 3} {
			file := npyFile(version, header, 1, 2, 3, 4, 5, 6)
			if h, err := parseNPYHeader(file, int64(len(file))); err != nil || !slices.Equal(h.shape, want) || file[h.length] != 1 {
				t.Errorf("version %d of %s: got %+v, %v", version, header, h, err)
			}
		}
	}
	for _, header := range []string{
		`{'descr': '|u1', 'fortran_order': False, 'shape': (7,), }`,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (-1,), }`,
		`{'descr': '|u1', 'fortran_order': False, 'shape': (4294967296, 4294967296), }`,
		`{'descr': '|O', 'fortran_order': False, 'shape': (), }`,
		`{'descr': [('descr', '|u1')], 'fortran_order': False, 'shape': (), }`,
	} {
		file := npyFile(1, header, 1, 2, 3, 4, 5, 6)
		if h, err := parseNPYHeader(file, int64(len(file))); err == nil {
			t.Errorf("%s was taken as %+v", header, h)
		}
	}
}

func FuzzNPY(f *testing.F) {
	seeds, _ := filepath.Glob("../../testdata/relating/inputs/*.npy")
	for _, name := range seeds {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := parseNPYHeader(data, int64(len(data)))
		if err != nil {
			return
		}
		a := array.Convert(h.array(memoryReader{bytes.NewReader(data)}), array.Float64)
		if err := a.Read(t.Context(), 0, make([]byte, array.ByteLen(a))); err != nil {
			t.Fatalf("%+v was accepted, but: %v", h, err)
		}
	})
}
