package nexus

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"runfs/internal/diffraction"
	"runfs/internal/quantity"
)

// placement is where a flat detector stands that faces the beam.
type placement struct {
	pixelSize, beam, distance []float64
}

// placeDetector prefers the modules' axes to the detector's own fields, which NXmx calls advisory.
func (r *reader) placeDetector(e diffraction.Experiment, detector string) {
	modules := slices.DeleteFunc(r.groups(detector, "NXdetector_module", "module"), func(module string) bool {
		return r.object(module+"/fast_pixel_direction") == nil
	})
	p := r.statedPlacement(detector)
	if len(modules) > 0 {
		p = r.settle(r.gridPlacement(modules), p)
	}
	r.set(e, diffraction.PixelSize, p.pixelSize)
	r.set(e, diffraction.BeamXY, p.beam)
	r.set(e, diffraction.Distance, p.distance)
}

// gridPlacement is the placement on which all modules agree. It is empty if there is none.
func (r *reader) gridPlacement(modules []string) placement {
	p, ok := r.modulePlacement(modules[0])
	for _, module := range modules[1:] {
		if other, placed := r.modulePlacement(module); ok && (!placed || !p.agrees(other)) {
			r.note("%s does not lie on the first module's grid of pixels, which a miniCBF cannot say", module)
			return placement{}
		}
	}
	return p
}

func (r *reader) settle(p, stated placement) placement {
	switch {
	case p.beam == nil:
		p.pixelSize = stated.pixelSize
	case stated.beam == nil:
	case p.beam[0] == 0 && p.beam[1] == 0: // an Eiger's older masters leave the module's offset out
		p.beam = stated.beam
	case math.Hypot(p.beam[0]-stated.beam[0], p.beam[1]-stated.beam[1]) > 1:
		r.note("Beam_xy is from the module's axes; beam_center_x and beam_center_y say (%g, %g)", stated.beam[0], stated.beam[1])
	}
	return p
}

func (p placement) agrees(other placement) bool {
	within := func(tolerance float64) func(a, b float64) bool {
		return func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
	}
	const pixels = 0.1
	return slices.EqualFunc(p.pixelSize, other.pixelSize, within(1e-6*p.pixelSize[0])) &&
		slices.EqualFunc(p.beam, other.beam, within(pixels)) &&
		slices.EqualFunc(p.distance, other.distance, within(pixels*p.pixelSize[0]))
}

func (r *reader) statedPixelSize(detector string) []float64 {
	size := slices.Concat(
		r.constant(detector+"/x_pixel_size", quantity.Metre, ""), r.constant(detector+"/y_pixel_size", quantity.Metre, ""))
	if len(size) != 2 {
		return nil
	}
	return size
}

func (r *reader) statedPlacement(detector string) placement {
	p := placement{pixelSize: r.statedPixelSize(detector)}
	stand, ok := r.chain(detector, r.text(detector+"/depends_on"))
	if !ok || !r.facesBeam(detector, stand, stand.turn(miniFast), stand.turn(miniSlow)) {
		return p
	}
	p.distance = r.constant(r.first(detector+"/distance", detector+"/detector_distance"), quantity.Metre, "")
	for i, at := range []string{detector + "/beam_center_x", detector + "/beam_center_y"} {
		if _, err := quantity.Metre.Per(r.textAttribute(at, "units")); err != nil {
			p.beam = append(p.beam, r.constant(at, quantity.Pixel, "pixels")...)
		} else if length := r.constant(at, quantity.Metre, ""); length != nil && p.pixelSize != nil {
			p.beam = append(p.beam, length[0]/p.pixelSize[i])
		}
	}
	if len(p.beam) != 2 {
		p.beam = nil
	}
	return p
}

// The directions that readers of a miniCBF assume, in NeXus's coordinates.
var (
	miniFast     = r3.Vec{X: -1}
	miniSlow     = r3.Vec{Y: -1}
	miniRotation = r3.Vec{X: -1}
)

func (r *reader) facesBeam(at string, stand chain, fast, slow r3.Vec) bool {
	switch {
	case slices.ContainsFunc(stand, func(a axis) bool { return varies(a.values) }):
		r.note("%s moves between images", at)
	case !isAlong(fast, miniFast) || !isAlong(slow, miniSlow):
		r.note("%s is tilted, turned or mirrored, which a miniCBF cannot say", at)
	default:
		return true
	}
	return false
}

func (r *reader) modulePlacement(module string) (placement, bool) {
	fast, okFast := r.chain(module, "fast_pixel_direction")
	slow, okSlow := r.chain(module, "slow_pixel_direction")
	if !okFast || !okSlow {
		return placement{}, false
	}
	step := func(c chain) r3.Vec { return c[1:].turn(r3.Scale(c[0].values[0], c[0].vector)) }
	if !r.facesBeam(module, slices.Concat(fast, slow), step(fast), step(slow)) {
		return placement{}, false
	}
	corner := fast[1:].move(fast[0].offset)
	size := []float64{r3.Norm(step(fast)), r3.Norm(step(slow))}
	beam := []float64{-r3.Dot(corner, r3.Unit(step(fast))) / size[0], -r3.Dot(corner, r3.Unit(step(slow))) / size[1]}
	if origin := r.numbers(module + "/data_origin"); len(origin) == 2 { // row, column
		beam[0], beam[1] = beam[0]+origin[1], beam[1]+origin[0]
	} else if origin != nil {
		r.note("%s is not a part of one flat image", module)
		return placement{}, false
	}
	return placement{size, beam, []float64{corner.Z}}, true
}
