// Package quantity converts between the units that files and people give lengths, angles and times in.
package quantity

import (
	"fmt"
	"math"
	"strings"
)

// Unit is a unit to convert to.
type Unit struct {
	Symbol string
	kind   string
	size   float64
}

// The units of a diffraction experiment.
var (
	Metre    = Unit{"m", "length", 1}
	Angstrom = Unit{"A", "length", 1e-10}
	Degree   = Unit{"deg", "angle", 1}
	Second   = Unit{"s", "time", 1}
	Pixel    = Unit{"pixels", "pixels", 1}
	Count    = Unit{"counts", "counts", 1}
)

// known has symbols as they are written, and names in lower case and in the singular.
var known = func() map[string]Unit {
	all := map[string]Unit{}
	add := func(base Unit, factor float64, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = Unit{name, base.kind, base.size * factor}
		}
	}
	add(Metre, 1, "m metre meter")
	add(Metre, 1e-2, "cm centimetre centimeter")
	add(Metre, 1e-3, "mm millimetre millimeter")
	add(Metre, 1e-6, "um \u00b5m \u03bcm micron micrometre micrometer")
	add(Metre, 1e-9, "nm nanometre nanometer")
	add(Metre, 1e-12, "pm picometre picometer")
	add(Angstrom, 1, "A \u00c5 \u212b angstrom angstroem ångström")
	add(Degree, 1, "deg deg. ° degree")
	add(Degree, 180/math.Pi, "rad radian")
	add(Degree, 0.18/math.Pi, "mrad milliradian")
	add(Second, 1, "s sec second")
	add(Second, 1e-3, "ms millisecond")
	add(Second, 1e-6, "us \u00b5s \u03bcs microsecond")
	add(Second, 1e-9, "ns nanosecond")
	add(Pixel, 1, "px pixel")
	add(Count, 1, "count")
	return all
}()

// Per is how many of u make one of the unit with that symbol or name.
func (u Unit) Per(name string) (float64, error) {
	name = strings.TrimSpace(name)
	other, ok := known[name]
	if word := strings.TrimSuffix(strings.ToLower(name), "s"); !ok && len(word) > 2 { // "Mm" is not "mm"
		other = known[word]
	}
	if other.kind != u.kind {
		return 0, fmt.Errorf("%.40q is not a known unit of %s", name, u.kind)
	}
	return other.size / u.size, nil
}

// Bytes is a size for people to read, such as 1.5 MB.
func Bytes(size int64) string {
	if size < 1000 {
		return fmt.Sprintf("%d B", size)
	}
	value, prefixes := float64(size)/1000, "kMGTPE"
	for ; value >= 999.95; value /= 1000 {
		prefixes = prefixes[1:]
	}
	return fmt.Sprintf("%.1f %cB", value, prefixes[0])
}
