package cbf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"runfs/internal/array"
	"runfs/internal/diffraction"
	"runfs/internal/fault"
)

func TestCode(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		kind   array.Kind
		size   int
		values any
		want   []int32 // nil for ERANGE
	}{
		{array.Bool, 1, []uint8{1, 0}, []int32{1, 0}},
		{array.Uint, 1, []uint8{255, 0}, []int32{255, 0}},
		{array.Uint, 2, []uint16{65535, 65534}, []int32{-1, 65534}},
		{array.Uint, 4, []uint32{1<<31 - 1, 0, 1<<32 - 1}, []int32{1<<31 - 1, 0, -1}},
		{array.Uint, 8, []uint64{1<<64 - 1, 7}, []int32{-1, 7}},
		{array.Int, 4, []int32{1<<31 - 1, -1 << 31, -5}, []int32{1<<31 - 1, -2, -5}},
		{array.Int, 8, []int64{0, -1 << 31, 0}, []int32{0, -2, 0}},
		{array.Float, 8, []float64{0.5, 1.5, -2.6, nan}, []int32{0, 2, -3, -1}},
		{array.Uint, 4, []uint32{1<<32 - 2}, nil},
		{array.Uint, 8, []uint64{1<<32 - 1}, nil},
		{array.Int, 8, []int64{-1<<31 - 1}, nil},
		{array.Float, 8, []float64{inf}, nil},
		{array.Float, 4, []float32{1 << 31}, nil},
		{array.Int, 4, []int32{-1, 1<<31 - 1}, nil},
	} {
		dtype := array.DType{Kind: c.kind, Size: c.size}
		data, _ := binary.Append(nil, binary.LittleEndian, c.values)
		n := len(data) / c.size
		coded, pixels, none := make([]byte, n*PixelBytes), make([]int32, n), make([]byte, n)
		if err := cmp.Or(Markers{gap, bad}.Pixels(pixels, dtype, data, none, none), Code(coded, pixels)); c.want == nil || err != nil {
			if c.want != nil || !errors.Is(err, fault.ErrRange) {
				t.Errorf("%v: %v", c.values, err)
			}
			continue
		}
		var got []int32
		var pixel int32
		for difference := range slices.Chunk(coded, PixelBytes) {
			pixel += int32(binary.LittleEndian.Uint32(difference[3:]))
			got = append(got, pixel)
		}
		rest := make([]byte, len(coded)-PixelBytes)
		if err := Code(rest, pixels); err != nil || !slices.Equal(got, c.want) || !slices.Equal(rest, coded[PixelBytes:]) {
			t.Errorf("%v: got %v, and from the second on % x, %v", c.values, got, rest, err)
		}
	}
}

const enough = "Pixel_size: 75e-6\nWavelength: 1.3\nDetector_distance: 0.15\nBeam_xy: [10, 20.5]\n"

func headerOf(t *testing.T, e diffraction.Experiment, frame, height, width int64) string {
	t.Helper()
	header, err := Header(e, frame, array.DType{Kind: array.Uint, Size: 2}, height, width)
	if err != nil {
		t.Fatal(err)
	}
	return header
}

func parsed(t *testing.T, text string) diffraction.Experiment {
	t.Helper()
	e, err := ParseYAML("x.yml", []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return e
}

func TestWaysToWriteAHeaderFile(t *testing.T) {
	want := `# Detector: generic
# 1970-01-01T00:00:00.000
# Pixel_size 75e-6 m x 75e-6 m
# Exposure_period 0 s
# Count_cutoff 65534 counts
# Wavelength 1.3 A
# Detector_distance 0.15 m
# Beam_xy (10, 20.5) pixels
# Start_angle 0 deg.
# Angle_increment 0 deg.
`
	for _, text := range []string{
		enough,
		"\ufeff---\r\n" + strings.ReplaceAll(enough, "\n", " # note\r\n") + "---\r\n",
		"pixel_size: 75e-6 m x 75e-6 m\nWAVELENGTH: '0.13 nm'\nDetector_distance: 150mm\nbeam_xy: (10, 20.5) pixels",
		"{Pixel_size: [75, 75 µm], Wavelength: 1.3\u00a0Å, Detector_distance: 15 cm, Beam_xy: '10,20.5'}",
	} {
		if got := headerOf(t, diffraction.New().With(parsed(t, text)), 0, 4, 4); !strings.Contains(got, ";\n"+want+";") {
			t.Errorf("%q gives\n%s", text, got)
		}
	}
}

func TestBadHeaderFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "one list",
		"Wavelength 1.3":               "one list",
		"Flux: 1\n---\nWavelength: 2":  "one list",
		"Wavelength: [":                "x.yml",
		"\nWavelenght: 1":              "line 2: \"Wavelenght\": there is no such line",
		"Wavelength: 1\nwavelength: 2": "twice",
		"Wavelength:":                  "no value",
		"Wavelength: 1,3":              "point",
		"Pixel_size: 0,075 mm":         "point",
		"Wavelength: 9.3 keV":          "unit of length",
		"Wavelength: -1":               "out of range",
		"Wavelength: .nan":             "not a number",
		"Tau: 0.1 µs":                  "ASCII",
		"Beam_xy: 5":                   "two numbers",
		"Time: 01/02/2024":             "not a time",
		"Sensor_material: glass":       "CdTe",
	} {
		if _, err := ParseYAML("x.yml", []byte(text)); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOwnLinesCountFramesInView(t *testing.T) {
	whole := diffraction.Stride{Step: 1}
	scan := parsed(t, enough+"Angle_increment: 0.5\nExposure_period: 2\nTime: 2024-05-17T14:30:00+02:00")
	scan.PerFrame[diffraction.StartAngle] = []float64{30, 30.5, 31, 31.5, 32, 32.5}
	cut := scan.Cut(diffraction.Stride{Start: 1, Step: 2}, whole, whole)
	for own, want := range map[string][]string{
		"Flux: 1e12":                         {"Start_angle 32.5 ", "2024-05-17T12:30:10.000", "# Flux 1e12\n"},
		"Start_angle: 0":                     {"Start_angle 2 "},
		"Angle_increment: 3":                 {"Start_angle 36.5 "},
		"Start_angle: 0\nAngle_increment: 3": {"Start_angle 6 "},
		"Time: 2020-01-01 00:00:00":          {"2020-01-01T00:00:08.000"},
	} {
		got := headerOf(t, cut.With(parsed(t, own)), 2, 4, 4)
		if slices.ContainsFunc(want, func(line string) bool { return !strings.Contains(got, line) }) {
			t.Errorf("%q: want %q in\n%s", own, want, got)
		}
	}
	if _, err := Header(cut, 3, array.Float64, 4, 4); err == nil {
		t.Error("a frame beyond the angles has a header")
	}
}

func TestOnlyWholeModulesGoByTheirName(t *testing.T) {
	e := parsed(t, enough+"Detector: EIGER2 4M")
	whole, cut := headerOf(t, e, 0, 2162, 2068), headerOf(t, e, 0, 2000, 2068)
	if !strings.Contains(whole, "Detector: EIGER2 4M") || strings.Contains(whole, "GENERIC") ||
		!strings.Contains(cut, "Detector: generic") || !strings.Contains(cut, "GENERIC_MINI") {
		t.Errorf("whole:\n%s\ncut:\n%s", whole, cut)
	}
}

func FuzzParseYAML(f *testing.F) {
	f.Add(enough + "Detector: \"a\\n;\\nb\"\nTime: 2024-05-17T14:30:00Z\nPhi: &a 1\nChi: [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		e, err := ParseYAML("x.yml", []byte(text))
		if err != nil || len(e.Missing()) > 0 {
			return
		}
		_, contents, _ := strings.Cut(headerOf(t, e, 1, 4, 4), "\n;\n")
		for line := range strings.Lines(strings.TrimSuffix(contents, ";\n\n")) {
			if !strings.HasPrefix(line, "# ") || strings.ContainsAny(line, ";\r") {
				t.Fatalf("the line %q", line)
			}
		}
	})
}
