package geometry

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"runfs/internal/diffraction"
)

// hc is a photon's wavelength times its energy, in ångström electronvolts.
const hc = 12398.419843320026

// setup is the fields that say how the whole detector stands in the beam. They are kept as text,
// since each may also name a dataset, and a fault in them must not spoil assembly.
type setup struct {
	clen, photonEnergy, wavelength field[string]
	shift                          [2]field[string] // x, y
}

func (s *setup) set(key, value string, line int) {
	given := field[string]{strings.Clone(value), line}
	switch key {
	case "clen":
		s.clen = given
	case "photon_energy":
		s.photonEnergy = given
	case "wavelength":
		s.wavelength = given
	case "detector_shift_x":
		s.shift[0] = given
	case "detector_shift_y":
		s.shift[1] = given
	}
}

// maxShiftMetres is more than any stage moves.
const maxShiftMetres = 100

// shift is how far all panels are moved from their corners, in metres. It is 0 where it fails.
func (f *File) shift() (shift vector, err error) {
	for i, given := range f.setup.shift {
		if given.line == 0 {
			continue
		}
		var ok bool
		if shift[i], ok = measure(given, lengths); !ok || math.Abs(shift[i]) > maxShiftMetres {
			return vector{}, f.invalid(given.line,
				"detector_shift_%c = %.40q: a dataset's value is not looked up, so write a length such as 1.5 mm, of at most %d m",
				'x'+i, given.value, maxShiftMetres)
		}
	}
	return shift, nil
}

// CheckShift is fault.ErrInvalid where the detector's shift is not known, so that Positions lack it.
func (g *Geometry) CheckShift() error {
	_, err := g.file.shift()
	return err
}

// The units that CrystFEL knows, of which "" is that of a bare number.
var (
	lengths     = map[string]float64{"": 1, "m": 1, "mm": 1e-3}
	wavelengths = map[string]float64{"": 1e10, "m": 1e10, "A": 1}
	energies    = map[string]float64{"": 1, "eV": 1, "keV": 1e3}
)

func measure(f field[string], units map[string]float64) (float64, bool) {
	text := strings.TrimRightFunc(f.value, unicode.IsLetter)
	number, err := parseNumber(strings.TrimSpace(text))
	factor, known := units[f.value[len(text):]]
	return number * factor, err == nil && known
}

// beam is the wavelength in ångströms, from the later of the two fields that can give it.
func (s setup) beam() (from field[string], angstroms float64, ok bool) {
	if energy, ok := measure(s.photonEnergy, energies); s.photonEnergy.line > s.wavelength.line {
		return s.photonEnergy, hc / energy, ok
	}
	angstroms, ok = measure(s.wavelength, wavelengths)
	return s.wavelength, angstroms, ok
}

// Describe adds the beam and the distance to what is known of the images that a layout of g assembles.
func (g *Geometry) Describe(e *diffraction.Experiment, l *Layout) {
	note := func(line int, format string, args ...any) {
		e.Notes = append(e.Notes, g.file.invalid(line, format, args...).Error())
	}
	set := func(name diffraction.Line, from field[string], value float64, ok bool) {
		if from.line > 0 && (!ok || e.Set(name, value) != nil) {
			note(from.line, "%.40q gives no %s; a dataset's value is not looked up", from.value, name)
		}
	}
	s := g.file.setup
	from, wavelength, ok := s.beam()
	set(diffraction.Wavelength, from, wavelength, ok)
	if err := g.CheckShift(); err != nil {
		e.Notes = append(e.Notes, err.Error())
	} else {
		// The layout's centre has only the whole pixels of the shift.
		x, y := g.round(g.shift)
		e.Numbers[diffraction.BeamXY] = []float64{
			float64(l.CentreX) + x - g.shift[0]/g.sensor.Pixel.X, float64(l.CentreY) + y - g.shift[1]/g.sensor.Pixel.Y,
		}
	}

	var distances []float64
	var sum float64
	for _, p := range g.panels {
		from := cmp.Or(p.setup.clen, s.clen)
		clen, ok := measure(from, lengths)
		if !ok {
			set(diffraction.Distance, from, 0, false)
			return
		}
		centre := clen + p.corner[2] + (float64(float64(p.rows)*p.ssStep[2])+float64(float64(p.columns)*p.fsStep[2]))/2
		distances, sum = append(distances, centre), sum+centre
	}
	set(diffraction.Distance, cmp.Or(g.panels[0].setup.clen, s.clen), sum/float64(len(distances)), true)
	if near, far := slices.Min(distances), slices.Max(distances); far-near > g.sensor.Pixel.X {
		e.Notes = append(e.Notes, fmt.Sprintf("Detector_distance is the mean of the panels, which stand from %.6g to %.6g m", near, far))
	}
}
