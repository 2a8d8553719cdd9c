package quantity

import (
	"math"
	"testing"
)

func TestPer(t *testing.T) {
	for _, c := range []struct {
		to   Unit
		from string
		want float64 // 0 for a refusal
	}{
		{Metre, "mm", 1e-3}, {Metre, " Microns ", 1e-6}, {Metre, "µm", 1e-6}, {Angstrom, "nm", 10},
		{Angstrom, "Angstroms", 1}, {Degree, "rad", 57.29577951308232}, {Second, "ms", 1e-3}, {Pixel, "pixels", 1},
		{Metre, "Mm", 0}, {Metre, "ms", 0}, {Metre, "", 0}, {Angstrom, "eV", 0}, {Degree, "mm", 0},
	} {
		got, err := c.to.Per(c.from)
		if (err != nil) != (c.want == 0) || math.Abs(got-c.want) > 1e-12*c.want {
			t.Errorf("%q in %s: got %v, %v, want %v", c.from, c.to.Symbol, got, err, c.want)
		}
	}
}

func TestBytes(t *testing.T) {
	for size, want := range map[int64]string{0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_960: "1.0 MB", 1<<63 - 1: "9.2 EB"} {
		if got := Bytes(size); got != want {
			t.Errorf("%d bytes are %s, not %s", size, want, got)
		}
	}
}
