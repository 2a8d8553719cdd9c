package layout_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// cbfPixels decodes a frame of a view, counted from 1, whose differences all have 7 bytes.
func (s *scene) cbfPixels(view string, frame int) (pixels []int32) {
	s.Helper()
	_, coded, _ := bytes.Cut(s.read(fmt.Sprintf("%s/cbf/frame_%06d.cbf", view, frame)), []byte("\x0c\x1a\x04\xd5"))
	for pixel := int32(0); bytes.HasPrefix(coded, []byte("\x80\x00\x80")); coded = coded[7:] {
		pixel += int32(binary.LittleEndian.Uint32(coded[3:]))
		pixels = append(pixels, pixel)
	}
	return pixels
}

func (s *scene) wantPixels(view string, frame int, want ...int32) {
	s.Helper()
	if got := s.cbfPixels(view, frame); !slices.Equal(got, want) {
		s.Errorf("%s, frame %d: got %v, want %v", view, frame, got, want)
	}
}

// The numbers are those that write_marked in scripts/fixtures/eiger.py writes.
func TestCBFMarksWhatIsNoCount(t *testing.T) {
	s := onTestdata(t, nil)
	for n := 1; n <= 4; n++ {
		frames := fmt.Sprintf("eiger/marked.h5/entry/data/data_%06d", n)
		for _, selectors := range []string{"", "/@masked", "/@dtype=f4", "/@dtype=i1", "/@nan=99"} {
			s.wantPixels(frames+selectors, 2, -1, -2, 10, -1, 12, 13, 14, 15)
			s.wantPixels(frames+selectors+"/@fill=-9", 2, -9, -9, 10, -9, 12, 13, 14, 15)
		}
		s.wantPixels(frames+"/@roi=:,:,1::2", 1, -2, -1, 5, 7)
		s.wantPixels(frames+"/@sum=0", 1, -1, -1, 12, -1, 16, 18, 20, 22)
		s.wantError(frames+"/@fill=1e10/cbf", "EINVAL")
	}
	s.wantPixels("eiger/marked.h5/entry/camera", 2, 248, 249, 250, 251, 252, 253, 254, 255)
}

func TestCBFIsOneThreshold(t *testing.T) {
	s := onTestdata(t, nil)
	const frames = "eiger/marked.h5/entry/data/data"
	for _, selectors := range []string{"", "/@roi=1", "/@dtype=f8/@roi=:1"} {
		if _, err := s.tree.Resolve(t.Context(), frames+selectors+"/cbf"); err == nil || !strings.Contains(err.Error(), "@roi=:,0") {
			t.Errorf("%q gives %v", selectors, err)
		}
	}
	s.wantPixels(frames+"/@roi=:,1", 2, 24, 25, 26, -1, 28, 29, 30, 31)
	s.wantPixels(frames+"/@roi=:,1:", 2, 24, 25, 26, -1, 28, 29, 30, 31)
	s.wantTexts(map[string][]string{frames + "/@roi=:,1/cbf/frame_000002.cbf": {"Start_angle 30.25 "}})
}

// The raw detector's counts are all above 0, and the floats have NaN where EXtra-data has.
func TestCBFOfADetectorHasNoZerosForGaps(t *testing.T) {
	s := onTestdata(t, nil)
	for _, view := range []string{
		"detectors/raw/detectors/HED_DET_AGIPD500K2G/image.data/@roi=:,0/@assembled=nominal",
		"detectors/proc/detectors/HED_DET_AGIPD500K2G-corr/image.data/@masked/@slab/@dtype=u2",
	} {
		got := s.cbfPixels(view, 1)
		values := make([]float64, len(got))
		_, err := binary.Decode(s.read(view+"/@dtype=f8/data.raw"), binary.LittleEndian, values)
		s.must(err)
		want := make([]int32, len(got))
		for i, value := range values {
			want[i] = -1
			if value > 0 {
				want[i] = int32(value)
			}
		}
		if !slices.Equal(got, want) || !slices.Contains(got, -1) || slices.Max(got) < 1 {
			t.Errorf("%s: got %v, want %v", view, got, want)
		}
	}
}
