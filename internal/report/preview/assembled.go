package preview

import (
	"cmp"

	"runfs/internal/array"
	"runfs/internal/format"
	"runfs/internal/labelled"
)

// Assembled is File for a detector's assembled images, whose gaps are not filled yet. It names
// their geometry, and has y upward, as the detector has.
func Assembled(e labelled.Entries, remark string, note Note) format.Content {
	if t := e.Values.DType(); e.Gaps != nil && t.Kind == array.Uint {
		e.Values = array.ToNaN(e.Values, array.Largest(t))
	}
	if e.Gaps != nil && e.Values.DType().IsReal() && e.Values.DType().Kind != array.Float {
		e = e.Convert(array.Float64) // so that gaps are grey, and stay out of the colour scale
	}
	e.Title = assembledTitle(e, remark)
	return file(e.Filled(""), Spec{Upward: true}, note)
}

// assembledTitle has the geometry at its end, where it is the last to be cut off.
func assembledTitle(e labelled.Entries, remark string) string {
	return joinNotes(e.Title, remark, cmp.Or(e.Geometry, "nominal layout"))
}
