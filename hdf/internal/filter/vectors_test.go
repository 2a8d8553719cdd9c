package filter

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runfs/internal/codec/simd"
)

// A vector is a chunk that libhdf5 wrote, with a hash of what libhdf5 read back.
// scripts/fixtures/filters.py and plugin_filters.py make them.
type vector struct {
	Name     string
	Pipeline []Filter
	Mask     uint32
	Size     int
	SHA256   string
	Stored   []byte
	// JPEG decoders differ, so those vectors have libjpeg's bytes in place of a hash.
	Near      []byte
	Tolerance int
}

// vectorsVariable names a folder of other vectors, such as random ones.
const vectorsVariable = "RUNFS_FILTER_VECTORS"

func loadVectors(t testing.TB) []vector {
	t.Helper()
	folder := cmp.Or(os.Getenv(vectorsVariable), "../../../testdata/filters")
	paths, err := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no vectors in %s: %v", folder, err)
	}
	var vectors []vector
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(text) {
			var v vector
			if err := json.Unmarshal(line, &v); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			v.Name = strings.TrimSuffix(filepath.Base(path), ".jsonl") + "/" + v.Name
			vectors = append(vectors, v)
		}
	}
	return vectors
}

func (v vector) matches(decoded []byte) bool {
	if v.Near != nil {
		return slices.EqualFunc(decoded, v.Near, func(a, b byte) bool { return int(max(a, b)-min(a, b)) <= v.Tolerance })
	}
	sum := sha256.Sum256(decoded)
	return hex.EncodeToString(sum[:]) == v.SHA256
}

// decodeOver decodes into a buffer full of filler, and checks that nothing else changed.
func decodeOver(t testing.TB, filler byte, v vector) ([]byte, error) {
	t.Helper()
	const margin = 64
	buffer := bytes.Repeat([]byte{filler}, v.Size+2*margin)
	src, dst := bytes.Clone(v.Stored), buffer[margin:margin+v.Size]
	err := Decode(v.Pipeline, v.Mask, src, dst)
	if !bytes.Equal(src, v.Stored) {
		t.Errorf("%s: src changed", v.Name)
	}
	if bytes.Count(buffer[:margin], []byte{filler})+bytes.Count(buffer[margin+v.Size:], []byte{filler}) != 2*margin {
		t.Errorf("%s: wrote outside dst", v.Name)
	}
	return dst, err
}

func TestChunksDecodeAsInLibhdf5(t *testing.T) {
	applied := map[uint16]int{}
	for _, v := range loadVectors(t) {
		simd.BothWays(func(way string) {
			if got, err := decodeOver(t, 0xa5, v); err != nil || !v.matches(got) {
				t.Errorf("%s, %s: %v with mask %b differs from libhdf5; error: %v", v.Name, way, v.Pipeline, v.Mask, err)
			}
		})
		for i, f := range v.Pipeline {
			applied[f.ID] += int(^v.Mask >> i & 1)
		}
	}
	for id, c := range codecs {
		if applied[id] == 0 && os.Getenv(vectorsVariable) == "" {
			t.Errorf("no vector went through %s", c.name)
		}
	}
}

func TestShortChunksAreNeverPadded(t *testing.T) {
	for _, v := range loadVectors(t) {
		if strings.Contains(v.Name, "too much") {
			continue
		}
		longer := v
		longer.Size++
		if _, err := decodeOver(t, 0, longer); err == nil {
			t.Errorf("%s: filled %d bytes from a chunk of %d", v.Name, longer.Size, v.Size)
		}
		// Some formats end in a spare byte, so a cut need not be an error.
		whole := v.Stored
		for _, n := range []int{0, 1, 5, 13, 20, len(whole) / 2, len(whole) - 2, len(whole) - 1} {
			v.Stored = whole[:max(0, min(n, len(whole)))]
			if got, err := decodeOver(t, 0, v); err == nil && !v.matches(got) {
				t.Errorf("%s: wrong values and no error from %d of %d bytes", v.Name, n, len(whole))
			}
		}
	}
}
