package stats

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
)

// weightedSummary takes the figures of a reduction, so that they agree with the arrays of stats/.
func weightedSummary(ctx context.Context, in reduce.Input) (figures Figures, err error) {
	read := func(s reduce.Statistic) (array.DType, []byte) {
		a := in.Overall(s)
		element := make([]byte, a.DType().Size)
		if err == nil {
			err = a.Read(ctx, 0, element)
		}
		return a.DType(), element
	}
	number := func(s reduce.Statistic) any {
		t, element := read(s)
		if t.Kind == array.Float {
			return format.Number(array.Float64At(t, element, 0), 8)
		}
		k := keyingOf(t)
		return k.integer(k.keys(nil, element)[0])
	}
	_, count := read(reduce.Count)
	if figures.Count = array.LoadInt(count); figures.Count > 0 {
		figures.Min, figures.Max, figures.Mean, figures.Std = number(reduce.Min), number(reduce.Max), number(reduce.Mean), number(reduce.Std)
	}
	figures.NaNs = array.Len(in.Values) - figures.Count
	return figures, err
}
