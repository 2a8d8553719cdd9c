package detector

import (
	"fmt"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/index"
	"runfs/internal/run"
	"runfs/internal/run/detector/geometry"
	"runfs/internal/work"
)

// moduleSet has a bit for each position on the module axis.
type moduleSet uint64

const maxModules = 64

func (s moduleSet) has(position int) bool { return s>>position&1 == 1 }

// module is one position on the module axis.
type module struct {
	source *run.Source // nil where the run lacks it
	keys   []string
	dtype  array.DType // of the main key
	shape  []int64     // of its entries
	// broken is why the main key does not open, and lost why a file that may have held all of it does not.
	broken, lost error
}

// Detector is the run.Backend of a whole detector, or of some of its modules. It is immutable.
type Detector struct {
	Kind      *Kind
	Name      string // the same for raw and corrected data
	Corrected bool
	// FirstNumber is that in the name of the module at position 0.
	FirstNumber int

	base    work.ID // of the whole detector
	source  *run.Source
	cache   *cache.Cache
	modules []module
	keys    []string
	refusal error
	// shortened is why the module axis may lack places at either end.
	shortened error
	// runs is nil unless runs are joined. absent is then why one that lacks the detector may have had it.
	runs   []inRun
	absent error

	chosen             moduleSet
	validOnly, partial bool
}

// Of is the detector that a source is, or nil. The source may be nil.
func Of(source *run.Source) *Detector {
	if source == nil {
		return nil
	}
	d, _ := source.Backend.(*Detector)
	return d
}

// Source shows the detector as a source.
func (d *Detector) Source() *run.Source { return d.source }

// Modules is the source at each position on the module axis, or nil.
func (d *Detector) Modules() []*run.Source {
	sources := make([]*run.Source, len(d.modules))
	for i, m := range d.modules {
		sources[i] = m.source
	}
	return sources
}

func (d *Detector) variant(chosen moduleSet, validOnly, partial bool) *run.Source {
	if chosen == d.chosen && validOnly == d.validOnly && partial == d.partial {
		return d.source
	}
	other, source := *d, *d.source
	other.source, other.chosen, other.validOnly, other.partial = &source, chosen, validOnly, partial
	source.ID, source.Backend = d.base.With(fmt.Sprint(chosen, validOnly, partial)), &other
	return &source
}

// Only is the detector in which the modules at other positions count as absent.
func (d *Detector) Only(positions []int64) *run.Source {
	var chosen moduleSet
	for _, position := range positions {
		chosen |= 1 << position
	}
	return d.variant(d.chosen&chosen, d.validOnly, d.partial)
}

// In is run.Composite.In.
func (d *Detector) In(v *run.View) *run.Source { return d.variant(d.chosen, v.ValidOnly, v.Partial) }

// examples is the positions of the modules that can be read, with the chosen ones first.
func (d *Detector) examples() []int {
	var chosen, others []int
	for i, m := range d.modules {
		switch {
		case m.source == nil || m.broken != nil:
		case d.chosen.has(i):
			chosen = append(chosen, i)
		default:
			others = append(others, i)
		}
	}
	return append(chosen, others...)
}

// mainShape is that of an entry of a module's main key, if any can be read.
func (d *Detector) mainShape() []int64 {
	if examples := d.examples(); len(examples) > 0 {
		return d.modules[examples[0]].shape
	}
	return nil
}

// framesPerRow is 1, or a JUNGFRAU's memory cells.
func (d *Detector) framesPerRow() int64 {
	if shape := d.mainShape(); d.Kind.cellAxis && len(shape) > 0 {
		return shape[0]
	}
	return 1
}

// Sensor is the modules and their pixels. It has none of those if frames are no images.
func (d *Detector) Sensor() geometry.Sensor {
	sensor := geometry.Sensor{Modules: int64(len(d.modules)), Pixel: d.Kind.pixel}
	if shape := d.mainShape(); len(shape) >= 2 {
		sensor.SS, sensor.FS = shape[len(shape)-2], shape[len(shape)-1]
	}
	return sensor
}

// Legacy, and the methods after it, are those of run.Backend.
func (d *Detector) Legacy() string                     { return "" }
func (d *Detector) Keys() ([]string, error)            { return d.keys, d.refusal }
func (d *Detector) Groups() ([]string, error)          { return []string{d.Kind.Group}, nil }
func (d *Detector) GroupOf(string) string              { return d.Kind.Group }
func (d *Detector) RunValues() (map[string]any, error) { return nil, nil }

// Index has the frames as its rows.
func (d *Detector) Index(string) (*index.Index, error) {
	a, err := d.align()
	if err != nil {
		return nil, err
	}
	return a.index, nil
}
