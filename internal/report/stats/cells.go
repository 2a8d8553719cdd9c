package stats

import (
	"context"
	"fmt"
	"strconv"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
)

// Cells is a Summary for a table. All are empty if there is no value but NaN.
type Cells struct {
	Mean, Std format.Numeral
	Min, Max  format.Numeral // in the digits of the values' own type
	Varies    bool
}

// CellsOf reads the values once.
func CellsOf(ctx context.Context, in reduce.Input) (Cells, error) {
	s, err := Summary(ctx, in)
	if err != nil || s.Count == 0 {
		return Cells{}, err
	}
	numeral := func(value any) format.Numeral { return format.Numeral(fmt.Sprint(value)) }
	c := Cells{Mean: numeral(s.Mean), Std: numeral(s.Std), Min: numeral(s.Min), Max: numeral(s.Max)}
	c.Varies = c.Min != c.Max
	if in.Values.DType().Kind != array.Float {
		return c, nil
	}
	// A summary's digits read back exactly.
	low, _ := strconv.ParseFloat(string(c.Min), 64)
	high, _ := strconv.ParseFloat(string(c.Max), 64)
	size := in.Values.DType().Size
	c.Min, c.Max, c.Varies = format.Numeral(format.AppendFloat(nil, low, size)), format.Numeral(format.AppendFloat(nil, high, size)), low != high
	return c, nil
}
