package reduce

import (
	"math/rand/v2"
	"testing"

	"runfs/internal/array"
)

// BenchmarkTotals times the loops alone, on strips as a pass cuts them.
func BenchmarkTotals(b *testing.B) {
	const rows, width = 8, 2048
	for _, t := range []array.DType{{Kind: array.Uint, Size: 2}, {Kind: array.Int, Size: 4}, {Kind: array.Float, Size: 4}} {
		data, rng := make([]byte, rows*width*t.Size), rand.New(rand.NewPCG(1, 2))
		for i := 0; i < len(data); i += t.Size {
			randomValue(rng, t, 2, data[i:i+t.Size])
		}
		for _, s := range []Statistic{Sum, Max, Std} {
			n := needsOf(s)
			n.most = 1 << 20
			r := reduction{values: array.Constant(t, nil, nil), needs: n}
			totals, m := r.newTotals(width), matrix{rows: rows, width: width, pitch: width}
			for name, add := range map[string]func(matrix, []byte){"columns": totals.AddColumns, "rows": totals.AddRows} {
				b.Run(t.String()[1:]+"/"+string(s)+"/"+name, func(b *testing.B) {
					b.SetBytes(int64(len(data)))
					for b.Loop() {
						add(m, data)
					}
				})
			}
		}
	}
}
