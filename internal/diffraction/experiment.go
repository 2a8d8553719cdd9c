// Package diffraction has what is known of how diffraction images were taken, whatever file says so and whatever format shows it.
package diffraction

import (
	"maps"
	"math"
	"slices"
	"time"
)

// Line is the name of a fact, as the header of a miniCBF has it.
type Line string

// The lines that runfs knows the meaning of. Their units are metres, seconds, degrees, pixels and,
// for the wavelength, ångströms. A pair is x, then y.
const (
	Detector        Line = "Detector"
	Time            Line = "Time"
	PixelSize       Line = "Pixel_size"
	SensorMaterial  Line = "Sensor_material"
	SensorThickness Line = "Sensor_thickness"
	ExposureTime    Line = "Exposure_time"
	ExposurePeriod  Line = "Exposure_period"
	CountCutoff     Line = "Count_cutoff"
	Wavelength      Line = "Wavelength"
	Distance        Line = "Detector_distance"
	BeamXY          Line = "Beam_xy"
	StartAngle      Line = "Start_angle"
	AngleIncrement  Line = "Angle_increment"
)

// Experiment is what is known of how a series of images was taken. Its methods do not change it.
type Experiment struct {
	Numbers  map[Line][]float64
	Texts    map[Line]string
	PerFrame map[Line][]float64 // wins over Numbers
	Start    time.Time          // of frame 0
	// Unknown lines have a value that could not be found out, so no default may stand for them.
	Unknown []Line
	// Notes say why a line is missing, or what the header cannot tell.
	Notes []string

	frames Stride // the frames in view, among those that were taken
	// ownStart and ownIncrement are set where the user gave the line, which then counts frames in view.
	ownStart, ownIncrement, ownTime bool
}

// New is an experiment of which nothing is known yet.
func New() Experiment {
	return Experiment{
		Numbers: map[Line][]float64{}, Texts: map[Line]string{}, PerFrame: map[Line][]float64{},
		frames: Stride{0, 1},
	}
}

func (e Experiment) clone() Experiment {
	e.Numbers, e.Texts, e.PerFrame = maps.Clone(e.Numbers), maps.Clone(e.Texts), maps.Clone(e.PerFrame)
	e.Unknown, e.Notes = slices.Clone(e.Unknown), slices.Clone(e.Notes)
	return e
}

// Stride is the positions Start, Start+Step, ... along an axis.
type Stride struct{ Start, Step int64 }

func (s Stride) at(i int64) int64 { return s.Start + i*s.Step }

// Cut describes those frames, rows and columns of the images.
func (e Experiment) Cut(frames, rows, columns Stride) Experiment {
	e = e.clone()
	e.frames = Stride{e.frames.at(frames.Start), e.frames.Step * frames.Step}
	if size := e.Numbers[PixelSize]; size != nil {
		e.Numbers[PixelSize] = []float64{size[0] * float64(columns.Step), size[1] * float64(rows.Step)}
	}
	if beam := e.Numbers[BeamXY]; beam != nil {
		// The centres of the pixels that are kept stay where they are.
		moved := func(x float64, s Stride) float64 { return (x-float64(s.Start)-0.5)/float64(s.Step) + 0.5 }
		e.Numbers[BeamXY] = []float64{moved(beam[0], columns), moved(beam[1], rows)}
	}
	return e
}

// With adds a user's lines, which describe the frames in view and win over all others.
func (e Experiment) With(own Experiment) Experiment {
	e = e.clone()
	maps.Copy(e.Numbers, own.Numbers)
	maps.Copy(e.Texts, own.Texts)
	for line := range own.Numbers {
		delete(e.PerFrame, line)
		e.Unknown = slices.DeleteFunc(e.Unknown, func(l Line) bool { return l == line })
	}
	e.ownStart = e.ownStart || own.Has(StartAngle)
	e.ownIncrement = e.ownIncrement || own.Has(AngleIncrement)
	if own.Has(Time) {
		e.Start, e.ownTime = own.Start, true
	}
	return e
}

// Has reports whether a line is known.
func (e Experiment) Has(line Line) bool {
	return e.Numbers[line] != nil || e.PerFrame[line] != nil || e.Texts[line] != "" || line == Time && !e.Start.IsZero()
}

// Missing names the lines for lack of which there is no header.
func (e Experiment) Missing() []Line {
	return slices.DeleteFunc([]Line{PixelSize, Wavelength, Distance, BeamXY, StartAngle, AngleIncrement}, func(line Line) bool {
		optional := line == StartAngle || line == AngleIncrement
		return (optional || e.Has(line)) && !slices.Contains(e.Unknown, line)
	})
}

// Assumed names the lines that readers insist on, and that hold a placeholder.
func (e Experiment) Assumed() []Line {
	return slices.DeleteFunc([]Line{Detector, Time, ExposurePeriod, CountCutoff, StartAngle, AngleIncrement}, e.Has)
}

// Taken is the place of a frame in view among those that were taken.
func (e Experiment) Taken(frame int64) int64 { return e.frames.at(frame) }

// Number is a line's value for a frame that was taken. It is NaN for a frame that the line does not reach.
func (e Experiment) Number(line Line, taken int64, otherwise float64) float64 {
	if values := e.PerFrame[line]; values != nil {
		if taken >= int64(len(values)) {
			return math.NaN()
		}
		return values[taken]
	}
	if values := e.Numbers[line]; values != nil {
		return values[0]
	}
	return otherwise
}

// AngleAt is where the rotation of a frame in view starts.
func (e Experiment) AngleAt(frame int64) float64 {
	increment, taken := e.Number(AngleIncrement, 0, 0), e.frames.at(frame)
	at := func(taken int64) float64 {
		if e.PerFrame[StartAngle] != nil {
			return e.Number(StartAngle, taken, 0)
		}
		return e.Number(StartAngle, 0, 0) + float64(taken)*increment
	}
	switch {
	case e.ownStart && e.ownIncrement:
		return at(frame)
	case e.ownStart:
		return at(frame * e.frames.Step)
	case e.ownIncrement:
		return at(e.frames.Start) + float64(frame)*increment
	}
	return at(taken)
}

// TimeAt is when a frame in view was taken, or the start of 1970.
func (e Experiment) TimeAt(frame int64) time.Time {
	if !e.Has(Time) {
		return time.Unix(0, 0).UTC()
	}
	periods := e.frames.at(frame)
	if e.ownTime {
		periods -= e.frames.Start
	}
	const longest = 1e9 // seconds, which a Duration holds
	seconds := min(float64(periods)*e.Number(ExposurePeriod, 0, 0), longest)
	return e.Start.Add(time.Duration(seconds * 1e9)).UTC().Round(time.Millisecond)
}

// ParseTime reads a time in ISO 8601's form. Without a zone it is left as it stands.
func ParseTime(text string) (time.Time, bool) {
	for _, date := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if t, err := time.Parse(date+zone, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
