package format

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/labelled"
)

// rawTypes has each type's name in NRRD, and its number in ENVI, which is 0 if it has none.
var rawTypes = map[string]struct {
	nrrd string
	envi int
}{
	"|i1": {"int8", 0}, "<i2": {"int16", 2}, "<i4": {"int32", 3}, "<i8": {"int64", 14},
	"|u1": {"uint8", 1}, "<u2": {"uint16", 12}, "<u4": {"uint32", 13}, "<u8": {"uint64", 15},
	"<f4": {"float", 4}, "<f8": {"double", 5},
}

// NRRD's limits on the axes of an array, and of a space.
const maxNRRDAxes, maxNRRDSpace = 16, 8

func fitsNRRD(e labelled.Entries) bool {
	shape := e.Values.Shape()
	return rawTypes[e.Values.DType().String()].nrrd != "" && len(shape) <= maxNRRDAxes && !slices.Contains(shape, 0)
}

// nrrdHeader describes the raw file beside it. Its axes go from the fastest to the slowest.
func nrrdHeader(ctx context.Context, e labelled.Entries) (Content, error) {
	label, err := e.Describe()
	if err != nil {
		return nil, err
	}
	var sizes []string
	for _, extent := range slices.Backward(e.Values.Shape()) {
		sizes = append(sizes, strconv.FormatInt(extent, 10))
	}
	if sizes == nil {
		sizes = []string{"1"}
	}
	text := fmt.Appendf(nil, "NRRD0004\ntype: %s\ndimension: %d\nsizes: %s\nendian: little\nencoding: raw\n",
		rawTypes[e.Values.DType().String()].nrrd, len(sizes), strings.Join(sizes, " "))
	space, err := nrrdSpace(e, len(sizes))
	if err != nil {
		return nil, err
	}
	axes, err := nrrdAxes(ctx, e, space != "")
	if e.Colour && sizes[0] == "3" && space == "" {
		space = "kinds: RGB-color" + strings.Repeat(" domain", len(sizes)-1) + "\n"
	}
	text = append(text, space+axes...)
	if label.Units != "" {
		text = fmt.Appendf(text, "sample units: %s\n", headerText(label.Units))
	}
	return Bytes(fmt.Appendf(text, "data file: %s%s\n", cmp.Or(e.FileStem, "data"), RawFormat.Ending())), err
}

// nrrdSpace is the lines that place a mesh. Its space has the stored axes, also those that @roi has dropped.
func nrrdSpace(e labelled.Entries, axes int) (string, error) {
	grid := e.Grid()
	n, kept := len(grid.Kept), len(grid.Kept.Shape())
	if grid.Mesh == nil || kept == 0 || n > maxNRRDSpace {
		return "", nil
	}
	mesh, err := grid.Mesh()
	if err != nil || mesh == nil || len(mesh.Spacing) != n {
		return "", err
	}
	vector := func(at func(axis int) float64) string {
		var numbers []string
		for axis := n - 1; axis >= 0; axis-- {
			numbers = append(numbers, strconv.FormatFloat(at(axis), 'g', 15, 64))
		}
		return "(" + strings.Join(numbers, ",") + ")"
	}
	text := fmt.Sprintf("space dimension: %d\nspace units:%s\nkinds:%s%s\nspace directions:", n,
		strings.Repeat(` "m"`, n), strings.Repeat(" space", kept), strings.Repeat(" list", axes-kept))
	for i, axis := range slices.Backward(grid.Kept) {
		if step := make([]float64, n); !axis.Dropped {
			step[i] = mesh.Spacing[i] * float64(axis.Step)
			text += " " + vector(func(i int) float64 { return step[i] })
		}
	}
	text += strings.Repeat(" none", axes-kept) + "\n"
	if mesh.Origin != nil {
		text += "space origin: " + vector(func(i int) float64 {
			return mesh.Origin[i] + float64(float64(grid.Kept[i].Start)*mesh.Spacing[i])
		}) + "\n"
	}
	return text, nil
}

// fitENVI refuses several images in colour, whose bands would lie in no order that ENVI has.
func (m images) fitENVI() bool {
	return rawTypes[m.Values.DType().String()].envi != 0 && m.count() > 0 &&
		max(m.count(), m.height, m.width) <= math.MaxInt32 && (!m.colour || m.count() == 1)
}

// enviHeader describes the raw file beside it, with a band for each image.
func enviHeader(_ context.Context, e labelled.Entries) (Content, error) {
	m, _ := imagesOf(e)
	bands, interleave := m.count(), "bsq"
	if m.colour {
		bands, interleave = 3, "bip"
	}
	text := fmt.Appendf(nil, "ENVI\nsamples = %d\nlines = %d\nbands = %d\nheader offset = 0\nfile type = ENVI Standard\n"+
		"data type = %d\ninterleave = %s\nbyte order = 0\n", m.width, m.height, bands, rawTypes[e.Values.DType().String()].envi, interleave)
	label, err := e.Describe()
	if label.Units != "" {
		text = fmt.Appendf(text, "data units = %s\n", headerText(label.Units))
	}
	return Bytes(text), err
}

var (
	// Teem drops what is not ASCII, which would make joules of microjoules.
	unitsInASCII = strings.NewReplacer("\u00b5", "u", "\u03bc", "u", "\u00c5", "angstrom", "\u212b", "angstrom",
		"°", "deg", "\u03a9", "ohm", "\u2126", "ohm", "²", "^2", "³", "^3", "{", "(", "}", ")")
	notInHeader = regexp.MustCompile(`[^ -~]|["=\\]`)
)

// headerText is one line of ASCII that starts no list, string or field.
func headerText(text string) string {
	const longest = 200
	text = notInHeader.ReplaceAllString(unitsInASCII.Replace(text), "?")
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return text
}
