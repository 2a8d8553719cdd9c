package geometry

import (
	"cmp"
	"math"
	"slices"
)

// Pixel is the size and form of a detector's pixels. X and Y are their pitch, in metres.
type Pixel struct {
	Y, X      float64
	Hexagonal bool
}

// Sensor is the detector that a geometry must fit: so many modules of SS by FS pixels.
type Sensor struct {
	Modules, SS, FS int64
	Pixel           Pixel
}

// Geometry is a file that fits a sensor.
type Geometry struct {
	file   *File
	sensor Sensor
	panels []fitted // by module, min_ss and min_fs, so that later ones win
	shift  vector
}

// fitted is a panel in one module, in metres.
type fitted struct {
	*panel
	module, firstSS, firstFS, rows, columns int64
	corner, ssStep, fsStep                  vector
}

// Fit finds each panel in the sensor's data, or fails with fault.ErrInvalid.
func (f *File) Fit(sensor Sensor) (*Geometry, error) {
	moduleDim, err := f.moduleDim()
	if err != nil {
		return nil, err
	}
	g := &Geometry{file: f, sensor: sensor}
	g.shift, _ = f.shift() // assembly needs none
	for _, p := range f.panels {
		fit, err := f.fitPanel(p, moduleDim, sensor)
		if err != nil {
			return nil, err
		}
		g.panels = append(g.panels, fit)
	}
	slices.SortStableFunc(g.panels, func(a, b fitted) int {
		return cmp.Or(cmp.Compare(a.module, b.module), cmp.Compare(a.firstSS, b.firstSS), cmp.Compare(a.firstFS, b.firstFS))
	})
	return g, g.checkDatasets()
}

// moduleDim is the one dimN whose position differs between panels, or -1. It tells the
// module from a second position, such as that of raw AGIPD's signal.
func (f *File) moduleDim() (int, error) {
	varying := -1
	for n := range maxDims {
		first := int64(-1)
		for _, p := range f.panels {
			switch dim := p.dims[n]; {
			case dim.line == 0 || dim.value < 0 || len(p.positions()) < 2:
			case first < 0:
				first = dim.value
			case dim.value != first && varying >= 0 && varying != n:
				return 0, f.invalid(dim.line, "dim%d and dim%d both differ between panels, but only one can be the module", varying, n)
			case dim.value != first:
				varying = n
			}
		}
	}
	return varying, nil
}

// positions is the panel's dimN that hold a number.
func (p *panel) positions() []field[int64] {
	return slices.DeleteFunc(slices.Clone(p.dims[:]), func(dim field[int64]) bool { return dim.line == 0 || dim.value < 0 })
}

// moduleOf has no line for a panel of a slab.
func (f *File) moduleOf(p *panel, moduleDim int) (field[int64], error) {
	find := func(value int64) int {
		return slices.IndexFunc(p.dims[:], func(dim field[int64]) bool { return dim.value == value })
	}
	if fs := find(dimFS); fs >= 0 && fs < find(dimSS) {
		return field[int64]{}, f.invalid(p.dims[fs].line, "panel %.40q has fs before ss, but fs is the data's last axis", p.name)
	}
	positions := p.positions()
	switch {
	case len(positions) == 0:
		return field[int64]{}, nil
	case !slices.ContainsFunc(positions, func(dim field[int64]) bool { return dim.value != positions[0].value }):
		return positions[0], nil
	case moduleDim >= 0 && slices.Contains(positions, p.dims[moduleDim]):
		return p.dims[moduleDim], nil
	}
	return field[int64]{}, f.invalid(positions[1].line, "panel %.40q has several dimN with a number, and any may be the module", p.name)
}

func (f *File) fitPanel(p *panel, moduleDim int, s Sensor) (fitted, error) {
	module, err := f.moduleOf(p, moduleDim)
	if err != nil {
		return fitted{}, err
	}
	fit := fitted{
		panel: p, firstSS: p.minSS.value, firstFS: p.minFS.value,
		rows: p.maxSS.value - p.minSS.value + 1, columns: p.maxFS.value - p.minFS.value + 1,
		corner: vector{p.cornerX.value / p.res.value, p.cornerY.value / p.res.value, p.coffset.value},
	}
	if module.line == 0 && s.SS > 0 {
		module, fit.firstSS = field[int64]{p.minSS.value / s.SS, p.minSS.line}, p.minSS.value%s.SS
	}
	fit.module = module.value
	for i := range 3 {
		fit.ssStep[i], fit.fsStep[i] = p.ss.value[i]/p.res.value, p.fs.value[i]/p.res.value
	}
	switch {
	case fit.rows < 1:
		err = f.invalid(p.maxSS.line, "panel %.40q has max_ss below min_ss", p.name)
	case fit.columns < 1:
		err = f.invalid(p.maxFS.line, "panel %.40q has max_fs below min_fs", p.name)
	case fit.module >= s.Modules:
		err = f.invalid(module.line, "panel %.40q is in module %d, but the detector has modules 0 to %d", p.name, fit.module, s.Modules-1)
	case fit.firstSS+fit.rows > s.SS:
		err = f.invalid(p.maxSS.line, "panel %.40q ends outside its module, which has %d pixels along ss", p.name, s.SS)
	case fit.firstFS+fit.columns > s.FS:
		err = f.invalid(p.maxFS.line, "panel %.40q ends outside its module, which has %d pixels along fs", p.name, s.FS)
	case math.IsInf(fit.corner[0], 0) || math.IsInf(fit.corner[1], 0):
		err = f.invalid(p.res.line, "panel %.40q has a corner that is too far away for this res", p.name)
	default:
		err = cmp.Or(f.checkPitch(p, "ss", p.ss.line, fit.ssStep, s.Pixel), f.checkPitch(p, "fs", p.fs.line, fit.fsStep, s.Pixel))
	}
	return fit, err
}

// checkPitch refuses the file of another kind of detector, whose panels may well lie inside the data.
func (f *File) checkPitch(p *panel, name string, line int, step vector, pixel Pixel) error {
	if math.RoundToEven(math.Hypot(math.Hypot(step[0]/pixel.X, step[1]/pixel.Y), step[2]/pixel.X)) == 1 {
		return nil
	}
	return f.invalid(line, "%s of panel %.40q is %.4g µm long with the res of line %d, but the detector's pixels are %.4g µm",
		name, p.name, 1e6*math.Hypot(math.Hypot(step[0], step[1]), step[2]), p.res.line, 1e6*pixel.X)
}

// checkDatasets refuses a file that tells modules apart only by their `data`. All of its
// panels would be taken from the first module.
func (g *Geometry) checkDatasets() error {
	for i, a := range g.panels {
		for _, b := range g.panels[i+1:] {
			if b.module != a.module || b.firstSS >= a.firstSS+a.rows {
				break
			}
			if b.firstFS < a.firstFS+a.columns && a.firstFS < b.firstFS+b.columns && a.data.value != b.data.value {
				return g.file.invalid(max(a.data.line, b.data.line),
					"panels %.40q and %.40q have the same pixels of different datasets; give each its module, as in dim1 = 3", a.name, b.name)
			}
		}
	}
	return nil
}

// Shape is that of Positions: (modules, ss, fs, 3).
func (g *Geometry) Shape() []int64 { return []int64{g.sensor.Modules, g.sensor.SS, g.sensor.FS, 3} }

// notANumber has NumPy's bits, which math.NaN has not.
var notANumber = math.Float64frombits(0x7ff8000000000000)

// Positions sets the x, y and z of the centre of each pixel in one row of a module, in
// metres. They are NaN outside the panels.
func (g *Geometry) Positions(module, ss int64, row []float64) {
	for i := range row {
		row[i] = notANumber
	}
	first, _ := slices.BinarySearchFunc(g.panels, module, func(p fitted, module int64) int { return cmp.Compare(p.module, module) })
	for _, p := range g.panels[first:] {
		if p.module != module || p.firstSS > ss {
			break
		}
		line := ss - p.firstSS
		if line >= p.rows {
			continue
		}
		alongSS, alongFS := float64(line)+0.5, 0.5
		if g.sensor.Pixel.Hexagonal {
			alongSS, alongFS = float64(line)+2.0/3, 0.5+0.5*float64(line%2)
		}
		for column := range p.columns {
			for i := range int64(3) {
				// The conversions forbid fused multiply-adds, so that every processor gives the same bytes.
				row[3*(p.firstFS+column)+i] = p.corner[i] + g.shift[i] + float64(alongSS*p.ssStep[i]) + float64((float64(column)+alongFS)*p.fsStep[i])
			}
		}
	}
}
