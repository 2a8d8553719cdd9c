package geometry

import (
	"cmp"
	"math"
	"slices"

	"runfs/internal/fault"
)

// Scattering is a geometry that stands at its distance from the sample, in a beam of one wavelength.
type Scattering struct {
	*Geometry          // whose Positions are from the sample
	waveNumber float64 // 2π/λ, in 1/nm
}

// Scattering fails with fault.ErrInvalid unless the file gives the distance and the beam as numbers.
func (g *Geometry) Scattering() (Scattering, error) {
	f := g.file
	from, angstroms, ok := f.setup.beam()
	switch {
	case from.line == 0:
		return Scattering{}, fault.New(fault.ErrInvalid, "%s: q needs the beam; add a line such as photon_energy = 9300 eV", f.name)
	case !ok || !(angstroms > 0) || math.IsInf(angstroms, 0):
		return Scattering{}, f.invalid(from.line,
			"%.40q gives no wavelength; a dataset's value is not looked up, so write a positive number, as in photon_energy = 9300 eV", from.value)
	}
	placed := *g
	placed.panels = slices.Clone(g.panels)
	for i := range placed.panels {
		p := &placed.panels[i]
		from := cmp.Or(p.setup.clen, f.setup.clen)
		clen, ok := measure(from, lengths)
		p.corner[2] += clen
		switch nearest := p.corner[2] + min(0, float64(p.rows)*p.ssStep[2]) + min(0, float64(p.columns)*p.fsStep[2]); {
		case from.line == 0:
			return Scattering{}, fault.New(fault.ErrInvalid, "%s: q needs the distance to the sample; add a line such as clen = 120 mm", f.name)
		case !ok:
			return Scattering{}, f.invalid(from.line, "%.40q gives no distance; a dataset's value is not looked up, so write a number, as in clen = 120 mm", from.value)
		case !(nearest > 0):
			return Scattering{}, f.invalid(from.line, "with its coffset, panel %.40q is at z = %.4g m, and so not behind the sample", p.name, nearest)
		}
	}
	return Scattering{&placed, 20 * math.Pi / angstroms}, g.CheckShift()
}

// In these, the conversions forbid fused multiply-adds, so that every processor gives the same bytes.

// Q is 4π sin θ / λ for the pixel at a position, in 1/nm.
func (s Scattering) Q(x, y, z float64) float64 {
	across := float64(x*x) + float64(y*y)
	r := math.Sqrt(across + float64(z*z))
	// sin²θ = (1 − z/r) / 2, in a form that keeps its digits at small angles.
	return 2 * s.waveNumber * math.Sqrt(across/(2*r*(r+z)))
}

// SolidAngle is that of the pixel at a position, relative to one on the beam's axis.
func SolidAngle(x, y, z float64) float64 {
	cosine := z / math.Sqrt(float64(x*x)+float64(y*y)+float64(z*z))
	return cosine * cosine * cosine
}
