package cbf

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/diffraction"
)

// verbatim are the further lines of the convention. They are written as the user gives them.
var verbatim = []diffraction.Line{
	"Tau", "Threshold_setting", "Gain_setting", "N_excluded_pixels", "Energy_range", "Detector_Voffset", "Flux",
	"Filter_transmission", "Detector_2theta", "Polarization", "Alpha", "Kappa", "Phi", "Phi_increment", "Chi",
	"Chi_increment", "Omega", "Omega_increment", "Oscillation_axis", "N_oscillations",
}

// Header is the header of a frame in view, for Frame. It is empty if any line is Missing.
func Header(e diffraction.Experiment, frame int64, t array.DType, height, width int64) (string, error) {
	if len(e.Missing()) > 0 {
		return "", nil
	}
	taken := e.Taken(frame)
	wavelength, angle := e.Number(diffraction.Wavelength, taken, 0), e.AngleAt(frame)
	if !(wavelength > 0) || math.IsInf(wavelength, 0) || math.IsNaN(angle) || math.IsInf(angle, 0) {
		return "", fmt.Errorf("the file has no valid wavelength and angle for image %d: give them with @header", taken+1)
	}
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, "# "+format+"\n", args...) }
	number := func(name diffraction.Line, otherwise float64) string {
		return decimal(e.Number(name, taken, otherwise))
	}

	// DIALS takes a detector's modules from its name, or else takes it for a Pilatus, and fails if the image
	// has another size. It looks for the convention line by line, comments too, where others parse the CIF.
	name := cmp.Or(plain(e.Texts[diffraction.Detector]), "generic")
	family, whole := familyOf(name, height, width)
	convention := "_array_data.header_convention "
	if !whole {
		convention = "# To DIALS (_array_data.header_convention) is GENERIC_MINI\n_array_data.header_convention\n"
	}
	if family && !whole {
		line("Detector: generic")
		line("Model %s", name)
	} else {
		line("Detector: %s", name)
	}
	line("%s", e.TimeAt(frame).Format("2006-01-02T15:04:05.000"))
	size, beam := e.Numbers[diffraction.PixelSize], e.Numbers[diffraction.BeamXY]
	line("Pixel_size %se-6 m x %se-6 m", decimal(size[0]*1e6), decimal(size[1]*1e6))
	if material := sensors[strings.ToLower(e.Texts[diffraction.SensorMaterial])]; material != "" && e.Has(diffraction.SensorThickness) {
		line("%s sensor, thickness %s m", material, number(diffraction.SensorThickness, 0))
	}
	if e.Has(diffraction.ExposureTime) {
		line("Exposure_time %s s", number(diffraction.ExposureTime, 0))
	}
	line("Exposure_period %s s", number(diffraction.ExposurePeriod, 0))
	line("Count_cutoff %d counts", int64(min(e.Number(diffraction.CountCutoff, 0, largestPixel(t)), math.MaxInt32)))
	line("Wavelength %s A", decimal(wavelength))
	line("Detector_distance %s m", number(diffraction.Distance, 0))
	line("Beam_xy (%s, %s) pixels", decimal(beam[0]), decimal(beam[1]))
	line("Start_angle %s deg.", decimal(angle))
	line("Angle_increment %s deg.", number(diffraction.AngleIncrement, 0))
	for _, name := range verbatim {
		if text := plain(e.Texts[name]); text != "" {
			line("%s %s", name, text)
		}
	}
	return convention + "\"PILATUS_1.2\"\n_array_data.header_contents\n;\n" + out.String() + ";\n\n", nil
}

// sensors has the header's word for the materials that readers know.
var sensors = map[string]string{
	"si": "Silicon", "silicon": "Silicon", "cdte": "CdTe", "cadmium telluride": "CdTe", "gaas": "GaAs",
}

// modules has the size of a module of each of Dectris's detectors, and of the gaps between modules.
var modules = []struct {
	family                           string
	height, width, rowGap, columnGap int64
}{
	{"pilatus", 195, 487, 17, 7},
	{"eiger", 514, 1030, 37, 10},
	{"eiger", 512, 1028, 38, 12},
}

// familyOf reports whether a detector is one of Dectris's, and whether the image is whole modules of it.
func familyOf(name string, height, width int64) (family, whole bool) {
	for _, m := range modules {
		if strings.Contains(strings.ToLower(name), m.family) {
			family = true
			whole = whole || (height+m.rowGap)%(m.height+m.rowGap) == 0 && (width+m.columnGap)%(m.width+m.columnGap) == 0
		}
	}
	return family, whole
}

// unsafe matches what could end a line or a section, or be taken for another line's syntax.
var unsafe = regexp.MustCompile(`(?:[^A-Za-z0-9.,/()+=-]|--+)+`)

// maxText keeps a line within CIF's 80 characters.
const maxText = 60

func plain(text string) string {
	text = strings.TrimSpace(unsafe.ReplaceAllString(text, " "))
	return text[:min(len(text), maxText)]
}

// decimal has no exponent, which some readers lack, and none of the noise that converting units leaves.
func decimal(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 11, 64), 64)
	if math.Abs(rounded) < 1e-12 {
		rounded = 0
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
