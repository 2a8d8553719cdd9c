package grouped

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// Reads is how many stored values must be read to know the shape of a statistic, the size of the table, and the summary.
type Reads struct{ Shape, Table, Summary float64 }

// ReadsOf estimates that for the entries of a view, and reads none.
func ReadsOf(ctx context.Context, v view.View, e labelled.Entries) (r Reads) {
	values := e.Reads(float64(array.Len(e.Values)))
	if v.Weights != nil {
		values += v.Weights.Reads(ctx, e)
	}
	for _, by := range v.By {
		if by.Ref == nil {
			continue
		}
		reads := by.Ref.Reads(ctx, e)
		r.Table += reads
		if by.Bins == nil {
			r.Shape += reads
		}
	}
	r.Summary = r.Table + values
	if HasMeans(e) {
		r.Table = r.Summary
	}
	return r
}
