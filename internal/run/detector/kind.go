// Package detector shows the modules of a detector as one source, whose entries are frames.
package detector

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/run/detector/geometry"
)

// Kind is a make of detector.
type Kind struct {
	Name string
	// Group is the index group of the frames. The keys are in it; PulseKey may be "".
	Group, MainKey, MaskKey, PulseKey, CellKey string

	marks   []string       // one of which is in a detector's name
	module  *regexp.Regexp // finds the number in a module's name
	modules int            // 0 where the names tell
	// solo says that a detector is one module, which may have any number.
	solo bool
	// cellAxis says that an entry is a train, whose first axis is the frames.
	cellAxis bool
	// gainPlane says that a raw frame has a second plane, which a corrected one has not.
	gainPlane   bool
	pixel       geometry.Pixel
	arrangement geometry.Arrangement
}

var (
	xtdfModule     = regexp.MustCompile(`^(\d{1,2})CH0$`)
	jungfrauModule = regexp.MustCompile(`^(?:JNGFR|MODULE_|RECEIVER-)(\d{1,9})$`)
)

var kinds = []Kind{
	xtdf(Kind{Name: "AGIPD1M", marks: []string{"_AGIPD1M"}, modules: 16, gainPlane: true, pixel: square(200e-6), arrangement: geometry.AGIPD1M}),
	xtdf(Kind{Name: "AGIPD500K", marks: []string{"AGIPD500K"}, modules: 8, gainPlane: true, pixel: square(200e-6), arrangement: geometry.AGIPD500K}),
	xtdf(Kind{Name: "DSSC1M", marks: []string{"_DSSC1M"}, modules: 16, pixel: hexagonal(236e-6), arrangement: geometry.DSSC1M}),
	xtdf(Kind{Name: "LPD1M", marks: []string{"_LPD1M"}, modules: 16, pixel: square(500e-6), arrangement: geometry.LPD1M}),
	xtdf(Kind{Name: "AGIPD65K", marks: []string{"_AGIPD65K"}, solo: true, gainPlane: true, pixel: square(200e-6), arrangement: geometry.AGIPD65K}),
	xtdf(Kind{Name: "LPDSolo", marks: []string{"_LPD_SOLO"}, solo: true, pixel: square(500e-6), arrangement: geometry.LPDSolo}),
	{
		Name: "JUNGFRAU", marks: []string{"_JF", "_JNGFR", "_JUNGF"}, module: jungfrauModule, cellAxis: true,
		Group: "data", MainKey: "data.adc", MaskKey: "data.mask", CellKey: "data.memoryCell",
		pixel: square(75e-6), arrangement: geometry.JUNGFRAU,
	},
}

// xtdf adds what the detectors that use the XFEL train data format have in common.
func xtdf(k Kind) Kind {
	k.module, k.Group = xtdfModule, "image"
	k.MainKey, k.MaskKey, k.PulseKey, k.CellKey = "image.data", "image.mask", "image.pulseId", "image.cellId"
	return k
}

func square(pitch float64) geometry.Pixel { return geometry.Pixel{Y: pitch, X: pitch} }

// hexagonal computes the rows' pitch as EXtra-geom does, to the last bit.
func hexagonal(pitch float64) geometry.Pixel {
	return geometry.Pixel{Y: 1.5 / math.Sqrt(3) * pitch, X: pitch, Hexagonal: true}
}

// moduleName is what a source's name says of a module.
type moduleName struct {
	kind      *Kind
	detector  string
	number    int
	corrected bool // false may still be corrected data
}

// parseModuleName reads NAME/DET/MODULE:channel and NAME/CORR/MODULE:channel.
func parseModuleName(source string) (moduleName, bool) {
	device, _, hasChannel := strings.Cut(source, ":")
	name, rest, _ := strings.Cut(device, "/")
	stage, module, _ := strings.Cut(rest, "/")
	if !hasChannel || stage != "DET" && stage != "CORR" {
		return moduleName{}, false
	}
	for i := range kinds {
		kind := &kinds[i]
		if !slices.ContainsFunc(kind.marks, func(mark string) bool { return strings.Contains(name, mark) }) {
			continue
		}
		if match := kind.module.FindStringSubmatch(module); match != nil {
			number, _ := strconv.Atoi(match[1])
			fits := kind.solo || number < kind.modules || kind.modules == 0 && number > 0
			return moduleName{kind, name, number, stage == "CORR"}, fits
		}
	}
	return moduleName{}, false
}

// mayLengthen reports whether what an aggregator recorded could make a detector's module axis longer.
func (k *Kind) mayLengthen(detector, aggregator string) bool {
	saysSize := func(size string) bool { return strings.Contains(detector, size) }
	return k.modules == 0 && !k.solo && strings.HasPrefix(aggregator, "JNGFR") && !slices.ContainsFunc([]string{"JF500K", "JF1M", "JF4M"}, saysSize)
}

// moduleAxis gives the number of the axis's first module, and its length.
func (k *Kind) moduleAxis(detector string, lowest, highest int) (first, length int) {
	switch {
	case k.modules > 0:
		return 0, k.modules
	case k.solo, strings.Contains(detector, "JF500K"):
		first = lowest
	case lowest <= 8:
		first = 1
	case strings.Contains(detector, "JF1M"): // its pair begins at an odd number
		first = lowest - 1 + lowest%2
	default:
		first = lowest
	}
	length = highest - first + 1
	switch {
	case strings.Contains(detector, "JF1M"):
		length = max(length, 2)
	case strings.Contains(detector, "JF4M"):
		length = max(length, 8)
	}
	return first, length
}
