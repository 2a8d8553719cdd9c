package nexus

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/diffraction"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/quantity"
	"runfs/internal/work"
)

// part matches the datasets that an Eiger's images are split into.
var part = regexp.MustCompile(`^data_\d{6}$`)

type experimentKey struct {
	file work.ID
	path string
}

// Grid describes the images in the dataset at a path, and in the parts that follow it. Nothing is
// known of a dataset that is not a NeXus entry's data. What is wrong in the file is in the Notes.
func Grid(file *h5.File, at string) labelled.Grid {
	return labelled.Grid{Experiment: func(ctx context.Context) (diffraction.Experiment, error) {
		return work.Load(ctx, file.Cache(), experimentKey{file.ID(), at}, func() (diffraction.Experiment, int64, error) {
			e, err := (&reader{ctx: ctx, file: file}).experiment(at)
			return e, int64(2048 + 8*(len(e.PerFrame[diffraction.StartAngle])+len(e.PerFrame[diffraction.Wavelength]))), err
		})
	}}
}

func (r *reader) experiment(at string) (diffraction.Experiment, error) {
	e := diffraction.New()
	first, _, _ := strings.Cut(strings.TrimPrefix(at, "/"), "/")
	entry, name := "/"+first, path.Base(at)
	if name != "data" && !part.MatchString(name) && name != r.textAttribute(path.Dir(at), "signal") {
		return e, r.err
	}
	instrument, sample := r.group(entry, "NXinstrument", "instrument"), r.group(entry, "NXsample", "sample")
	detector := path.Dir(at)
	if r.textAttribute(detector, "NX_class") != "NXdetector" {
		detector = r.group(instrument, "NXdetector", "detector")
	}
	r.describeDetector(e, detector)
	r.placeDetector(e, detector)
	r.wavelength(e, instrument, sample)
	r.scan(&e, sample)
	e.Start, _ = diffraction.ParseTime(r.text(r.first(entry+"/start_time", detector+"/detectorSpecific/data_collection_date")))

	before, ok := r.imagesBefore(at)
	if !ok {
		r.note("the number of images before %s is not known", at)
		e.Unknown = append(e.Unknown, diffraction.StartAngle)
	}
	e.Notes = r.notes
	whole := diffraction.Stride{Step: 1}
	return e.Cut(diffraction.Stride{Start: before, Step: 1}, whole, whole), r.err
}

// set gives a line its values, if there are any.
func (r *reader) set(e diffraction.Experiment, line diffraction.Line, values []float64) {
	if len(values) == 0 {
		return
	}
	if err := e.Set(line, values...); err != nil {
		r.note("%s: %v", line, err)
	}
}

func (r *reader) describeDetector(e diffraction.Experiment, detector string) {
	name := r.text(detector + "/description")
	if serial := r.text(r.first(detector+"/serial_number", detector+"/detector_number")); name != "" && serial != "" {
		name += ", S/N " + serial
	}
	e.Texts[diffraction.Detector] = name
	e.Texts[diffraction.SensorMaterial] = r.text(detector + "/sensor_material")
	r.set(e, diffraction.SensorThickness, r.constant(detector+"/sensor_thickness", quantity.Metre, ""))
	// Diamond's files give times without units.
	r.set(e, diffraction.ExposureTime, r.constant(detector+"/count_time", quantity.Second, "s"))
	r.set(e, diffraction.ExposurePeriod, r.constant(r.first(detector+"/frame_time", detector+"/count_time"), quantity.Second, "s"))
	r.set(e, diffraction.CountCutoff,
		r.numbers(r.first(detector+"/saturation_value", detector+"/detectorSpecific/countrate_correction_count_cutoff")))
}

func (r *reader) wavelength(e diffraction.Experiment, instrument, sample string) {
	at := r.first(
		r.group(instrument, "NXbeam", "beam")+"/incident_wavelength",
		r.group(sample, "NXbeam", "beam")+"/incident_wavelength",
		r.group(instrument, "NXmonochromator", "monochromator")+"/wavelength")
	switch values := r.measured(at, quantity.Angstrom, ""); {
	case !varies(values):
		r.set(e, diffraction.Wavelength, values[:min(1, len(values))])
	case r.first(at+"_weights", at+"_weight") != "none" || len(r.shape(at)) != 1:
		r.note("%s is a spectrum, and a miniCBF has one wavelength", at)
	default:
		e.PerFrame[diffraction.Wavelength] = values
	}
}

func (r *reader) shape(at string) []int64 {
	if dataset := r.dataset(at); dataset != nil {
		return dataset.Shape
	}
	return nil
}

// imagesBefore counts the images in the parts before this one.
func (r *reader) imagesBefore(at string) (int64, bool) {
	group, name := path.Split(at)
	if !part.MatchString(name) {
		return 0, true
	}
	earlier := slices.DeleteFunc(r.names(group), func(other string) bool { return !part.MatchString(other) || other >= name })
	if number, _ := strconv.Atoi(strings.TrimPrefix(name, "data_")); len(earlier) < number-1 {
		return 0, false
	}
	var count int64
	for _, other := range earlier {
		switch shape := r.shape(group + other); len(shape) {
		case 0:
			return 0, false
		case 2: // a single image
			count++
		default:
			count += min(shape[0], maxValues)
		}
	}
	return count, true
}
