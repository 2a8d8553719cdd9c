package nexus

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"runfs/internal/diffraction"
	"runfs/internal/quantity"
)

// scan reads the sample's rotation. Without one, the images are stills.
func (r *reader) scan(e *diffraction.Experiment, sample string) {
	noted := r.noted
	at, angles, about := r.scanAxis(sample)
	var increment []float64
	if angles != nil {
		increment = r.increment(at, angles)
		angles, increment = r.aboutMiniAxis(at, about, angles, increment)
	}
	switch {
	case angles == nil && r.noted > noted:
		e.Unknown = append(e.Unknown, diffraction.StartAngle, diffraction.AngleIncrement)
		return
	case len(angles) > 1:
		e.PerFrame[diffraction.StartAngle] = angles
	case angles != nil:
		r.set(*e, diffraction.StartAngle, angles)
	}
	r.set(*e, diffraction.AngleIncrement, increment)
	if increment != nil && e.Numbers[diffraction.AngleIncrement] == nil {
		e.Unknown = append(e.Unknown, diffraction.AngleIncrement)
	}
}

// maxAskewDegrees allows for a calibrated axis. A reader's refinement makes up for so little.
const maxAskewDegrees = 1

// aboutMiniAxis restates a rotation as one about the axis that readers of a miniCBF assume, if it is one.
func (r *reader) aboutMiniAxis(at string, about r3.Vec, angles, increment []float64) (_, _ []float64) {
	cosine := r3.Cos(about, miniRotation)
	if askew := math.Acos(min(math.Abs(cosine), 1)) * 180 / math.Pi; !(askew <= maxAskewDegrees) {
		r.note("%s turns about (%.6g, %.6g, %.6g) in imgCIF's coordinates, and a miniCBF only about (1, 0, 0): "+
			"give the angles with @header, and the axis to the reader", at, 0-about.X, about.Y, 0-about.Z)
		return nil, nil
	}
	if cosine < 0 {
		r.note("the angles are negated, since %s turns the other way than readers of a miniCBF assume", at)
		angles, increment = slices.Clone(angles), slices.Clone(increment)
		floats.Scale(-1, angles)
		floats.Scale(-1, increment)
	}
	return angles, increment
}

// scanAxis finds the rotation that moves or, if none does, that which is said to.
func (r *reader) scanAxis(sample string) (at string, angles []float64, about r3.Vec) {
	axes, ok := r.chain(sample, r.text(sample+"/depends_on"))
	if !ok {
		return "", nil, about
	}
	moving := slices.DeleteFunc(slices.Clone(axes), func(a axis) bool { return !a.rotation || !varies(a.values) })
	if len(moving) > 1 {
		r.note("%s and %s both turn, which a miniCBF cannot say", moving[0].path, moving[1].path)
		return "", nil, about
	}
	i := slices.IndexFunc(axes, func(a axis) bool { return a.rotation && varies(a.values) })
	if i < 0 {
		i = slices.IndexFunc(axes, func(a axis) bool {
			increment := r.increment(a.path, a.values)
			return a.rotation && increment != nil && increment[0] != 0
		})
	}
	if i >= 0 {
		return axes[i].path, axes[i].values, axes[i+1:].turn(axes[i].vector)
	}
	// An Eiger's older masters have the angles outside any chain.
	at = r.first(sample+"/goniometer/omega", sample+"/transformations/omega", sample+"/rotation_angle")
	angles, about = r.measured(at, quantity.Degree, ""), miniRotation
	if v, _ := r.attributes(at).Numbers("vector"); len(v) == 3 && varies(angles) {
		about = r3.Vec{X: v[0], Y: v[1], Z: v[2]}
	}
	return at, angles, about
}

// increment is the median of how far the sample turns during an image.
func (r *reader) increment(at string, angles []float64) []float64 {
	units := r.textAttribute(at, "units")
	if _, err := quantity.Degree.Per(units); err != nil {
		return nil
	}
	var steps []float64
	if ends := r.measured(at+"_end", quantity.Degree, units); len(ends) == len(angles) {
		for i, end := range ends {
			steps = append(steps, end-angles[i])
		}
	} else if varies(angles) {
		for i, next := range angles[1:] {
			steps = append(steps, next-angles[i])
		}
	} else {
		steps = r.measured(r.first(at+"_increment_set", at+"_increment", at+"_range_average"), quantity.Degree, units)
	}
	if steps == nil {
		return nil
	}
	slices.Sort(steps)
	return []float64{(steps[(len(steps)-1)/2] + steps[len(steps)/2]) / 2}
}
