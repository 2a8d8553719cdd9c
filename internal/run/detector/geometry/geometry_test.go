package geometry

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"runfs/internal/array"
	"runfs/internal/fault"
)

var agipd = Sensor{16, 512, 128, Pixel{Y: 200e-6, X: 200e-6}}

// onePanel has a line for each field, so that an error's line tells which it blames.
const onePanel = `res = 5000
p/dim1 = 3
p/min_ss = 64
p/max_ss = 66
p/min_fs = 10
p/max_fs = 11
p/corner_x = -159.5
p/corner_y = 2.5
p/ss = x
p/fs = -y
`

func snap(text string, sensor Sensor) (*Layout, error) {
	file, err := Parse("my.geom", []byte(text))
	if err != nil {
		return nil, err
	}
	g, err := file.Fit(sensor)
	if err != nil {
		return nil, err
	}
	return g.Snap()
}

func TestWaysToWriteOneGeometry(t *testing.T) {
	// NumPy's around(-159.5 / 5000 / 200e-6) is -159, and around(2.5 / 5000 / 200e-6) is 2.
	want := &Layout{Height: 2, Width: 3, CentreY: 0, CentreX: 159, Tiles: []Tile{
		{Height: 2, Width: 3, Module: 3, SS: 64, FS: 11, PerY: Step{FS: -1}, PerX: Step{SS: 1}},
	}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(onePanel)
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(onePanel) }
	for name, text := range map[string]string{
		"plain":            onePanel,
		"CRLF and BOM":     "\ufeff" + edited("\n", "\r\n"),
		"CR":               edited("\n", "\r"),
		"UTF-16":           utf16,
		"no spaces":        edited(" ", ""),
		"tabs":             edited(" ", "\t", "p/", "  p/"),
		"comments":         "; 200 \xb5m\n# p/fs = x\n" + edited("\n", " ; p/ss = y\n\n"),
		"long vectors":     edited("= x", "= -1e-03y + 0.5x+.499x -0.01z", "= -y", "= +0.0x -1.y"),
		"whole floats":     edited("= 64", "= 64.0", "5000", "5e3"),
		"slab":             edited("p/dim1 = 3", "dim0 = %\ndim1 = ss\ndim2 = fs", "= 64", "= 1600", "= 66", "= 1602"),
		"module first":     edited("p/dim1 = 3", "p/dim0 = 3\np/dim1 = %\np/dim2 = ss\np/dim3 = fs"),
		"defaults":         edited("p/", "") + "p/coffset = 0\ncorner_x = 77\n",
		"a line repeated":  "p/corner_x = 5\np/res = 5000\n" + onePanel,
		"bad regions":      onePanel + "bad/min_x = -3\nbadrow/min_fs = 900\nbadrow/panel = p\n",
		"fields of no use": "clen = /a/b mm\nmask0_file =\ndimension = ?\n" + onePanel + "group_all = p\np/no_index = 1\n",
	} {
		got, err := snap(text, agipd)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestModuleIsTheDimThatVaries(t *testing.T) {
	raw := onePanel + "p/dim2 = 0\n"
	layout, err := snap(raw+strings.NewReplacer("p/", "q/", "= 3", "= 0").Replace(raw), agipd)
	if err != nil || layout.Tiles[0].Module != 0 || layout.Tiles[1].Module != 3 {
		t.Errorf("got %+v, %v", layout, err)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	second := strings.ReplaceAll(onePanel, "p/", "q/")
	for _, c := range []struct{ old, new, want string }{
		{"p/corner_x = ", "p/corner_x ", "line 7: \"p/corner_x -159.5\" is neither"},
		{"-159.5", "-159,5", "line 7: corner_x"},
		{"-159.5", "nan", "line 7: corner_x"},
		{"-159.5", "1e300", "line 7: panel \"p\" is too far"},
		{"2.5", "2.5 mm", "line 8: corner_y"},
		{"= 64", "= -1", "line 3: min_ss"},
		{"= 64", "= 6.4", "line 3: min_ss"},
		{"= 66", "= 63", "line 4: panel \"p\" has max_ss below"},
		{"= 66", "= 512", "line 4: panel \"p\" ends outside"},
		{"= 11", "= 128", "line 6: panel \"p\" ends outside"},
		{"= 3", "= 16", "line 2: panel \"p\" is in module 16"},
		{"= 3", "= three", "line 2: dim1"},
		{"dim1", "dim99", "line 2: dim99"},
		{"= x", "= 1", "line 9: ss"},
		{"= x", "= x y", "line 9: ss"},
		{"= x", "=", "line 9: ss"},
		{"= x", "= 0.97x+0.2y", "line 9: ss of panel \"p\" is 11.7° off"},
		{"= x", "= 0.97x+0.2z", "line 9: ss of panel \"p\" is 11.7° off"},
		{"= x", "= y", "line 10: ss and fs"},
		{"5000", "0", "line 1: res"},
		{"5000", "2000", "line 9: ss of panel \"p\" is 500 µm long with the res of line 1"},
		{"res = 5000\np/dim1 = 3", "p/dim1 = 3\nres = 5000", "line 1: panel \"p\" has no res"},
		{"-y\n", "-y\np/dim2 = 0", "line 11: panel \"p\" has several dimN"},
		{"-y\n", "-y\np/dim2 = fs\np/dim3 = ss", "line 11: panel \"p\" has fs before ss"},
		{"-y\n", "-y\n" + second + "q/corner_y = 17000", "line 21: panel \"q\" is too far"},
		{"-y\n", "-y\n" + second + "q/data = /other", "line 21: panels \"p\" and \"q\" have the same pixels"},
		{onePanel, "; nothing", "it has no panels"},
	} {
		_, err := snap(strings.Replace(onePanel, c.old, c.new, 1), agipd)
		if !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(err.Error(), "my.geom: "+c.want) {
			t.Errorf("%.30q for %.30q: got %v, want %s", c.new, c.old, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Parse("my.geom", make([]byte, MaxFileSize+1)); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
	var text strings.Builder
	for i := range maxPanels + 1 {
		fmt.Fprintf(&text, "p%d/res = 1\n", i)
	}
	if _, err := Parse("my.geom", []byte(text.String())); err == nil || !strings.Contains(err.Error(), "at most 4096 panels") {
		t.Errorf("many panels: %v", err)
	}
}

// The files are EXtra-geom's example of each kind, with every tile moved a little.
func TestNominalLayoutsAreLikeRealOnes(t *testing.T) {
	for name, c := range map[string]struct {
		arrangement Arrangement
		sensor      Sensor
	}{
		"SPB_DET_AGIPD1M-1":   {AGIPD1M, agipd},
		"HED_DET_AGIPD500K2G": {AGIPD500K, Sensor{8, 512, 128, agipd.Pixel}},
		"SCS_DET_DSSC1M-1":    {DSSC1M, Sensor{16, 128, 512, Pixel{Y: 204e-6, X: 236e-6}}},
		"FXE_DET_LPD1M-1":     {LPD1M, Sensor{16, 256, 256, Pixel{Y: 500e-6, X: 500e-6}}},
		"FXE_XAD_JF1M":        {JUNGFRAU, Sensor{2, 512, 1024, Pixel{Y: 75e-6, X: 75e-6}}},
	} {
		text, err := os.ReadFile("../../../../testdata/detectors/inputs/" + name + ".geom")
		if err != nil {
			t.Fatal(err)
		}
		example, err := snap(string(text), c.sensor)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range c.arrangement.Nominal(c.sensor).Tiles {
			want := example.Tiles[i]
			isNear := math.Hypot(float64(got.Y-want.Y), float64(got.X-want.X)) < 50
			want.Y, want.X = got.Y, got.X
			if !isNear || got != want {
				t.Errorf("%s: tile %d is %+v, want about %+v", name, i, got, example.Tiles[i])
			}
		}
	}
}

// paint gives each pixel of a window as its place in the detector's data, plus 1.
func paint(l *Layout, s Sensor, w Window, size int64) []byte {
	dst := make([]byte, w.Count*size)
	for _, tile := range l.Tiles {
		if !tile.Touches(w) {
			continue
		}
		box := Around([]Tile{tile.Within(w)})
		src := make([]byte, box.Rows*box.Columns*size)
		for i := range box.Rows * box.Columns {
			src[(i+1)*size-1] = byte((tile.Module*s.SS+box.SS+i/box.Columns)*s.FS + box.FS + i%box.Columns + 1)
		}
		tile.Paint(dst, w, src, box, size)
	}
	return dst
}

func TestWindowsOfCutsAreThoseOfTheWholeImage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sensor := Sensor{Modules: 16, SS: 3, FS: 5}
	for _, arrangement := range []Arrangement{AGIPD1M, DSSC1M, LPD1M, JUNGFRAU} {
		l := arrangement.Nominal(sensor)
		whole := paint(l, sensor, Window{l.Width, 0, l.Height * l.Width}, 1)
		seen := map[byte]bool{}
		for _, pixel := range whole {
			seen[pixel] = true
		}
		if len(seen) != 16*3*5+1 {
			t.Fatalf("the image has %d different values", len(seen))
		}
		axis := func(extent int64) array.Axis {
			start, step := random.Int64N(extent), 1+random.Int64N(4)
			return array.Axis{Start: start, Step: step, Count: 1 + random.Int64N((extent-start-1)/step+1)}
		}
		for range 300 {
			y, x, size := axis(l.Height), axis(l.Width), int64(1)<<random.IntN(4)
			first := random.Int64N(y.Count * x.Count)
			w := Window{x.Count, first, 1 + random.Int64N(y.Count*x.Count-first)}
			got := paint(l.Cut(y, x), sensor, w, size)
			for i := range w.Count {
				if want := whole[(array.Region{y, x}).Locate(first+i, []int64{l.Height, l.Width})]; got[(i+1)*size-1] != want {
					t.Fatalf("%+v of %+v, %+v: pixel %d is %d, want %d", w, y, x, i, got[(i+1)*size-1], want)
				}
			}
		}
	}
}

func FuzzGeometry(f *testing.F) {
	f.Add(onePanel)
	f.Add("dim0 = %\ndim2 = 0\n" + onePanel + strings.ReplaceAll(onePanel, "p/", "q/") + "q/dim1 = 2 ; c\nbad/min_x = 1\nq/ss = -1e0x+0.1y")
	f.Fuzz(func(t *testing.T, text string) {
		layout, err := snap(text, agipd)
		if err != nil {
			if !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(err.Error(), "my.geom: ") {
				t.Fatal(err)
			}
			return
		}
		for _, tile := range layout.Tiles {
			box := Around([]Tile{tile})
			inData := min(tile.Module, box.SS, box.FS) >= 0 && tile.Module < 16 && box.SS+box.Rows <= 512 && box.FS+box.Columns <= 128
			inImage := min(tile.Y, tile.X) >= 0 && tile.Y+tile.Height <= layout.Height && tile.X+tile.Width <= layout.Width
			if !inData || !inImage || max(layout.Height, layout.Width) > maxSide {
				t.Fatalf("tile %+v in an image of %d by %d", tile, layout.Height, layout.Width)
			}
		}
	})
}
