package array

import (
	"context"

	"runfs/internal/parallel"
)

// Next never calls a hole what cannot be read: a sparse copy would turn it into zeros.
func (g *gathered) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	// The answer for one stretch often covers the next ones.
	var known struct {
		part     int
		from, to int64
	}
	end := Len(g)
	for first < end {
		entry := first / g.entryLen
		part, position, s, err := g.locate(first, end-first)
		if err != nil && !hole {
			return first, nil
		}
		if err != nil {
			first = (entry + s.Count) * g.entryLen
			continue
		}
		if s.Part != known.part || s.Part == Blank || position < known.from || position >= known.to {
			next, err := Next(ctx, part, position, hole)
			if err != nil || next == position {
				return first, err
			}
			known.part, known.from, known.to = s.Part, position, next
		}
		first = s.entryAt(known.to, entry, g.entryLen)
	}
	return end, nil
}

// Density asks the parts at a few places only, because every stat of the file comes here.
func (g *gathered) Density() float64 {
	const samples, smallBytes = 3, 8 << 10
	if ByteLen(g) <= smallBytes {
		return 1
	}
	var numbers [samples]int
	for i := range numbers {
		numbers[i] = g.parts.Stretch((g.shape[0] - 1) / (samples - 1) * int64(i)).Part
	}
	n := samples
	if numbers[0] == numbers[1] && numbers[1] == numbers[2] {
		n = 1
	}
	return meanDensity(n, func(i int) (Array, error) {
		if numbers[i] == Blank {
			return zeros{}, nil
		}
		return g.open(numbers[i])
	})
}

// meanDensity asks n arrays at once, as each may wait for storage. It is 1 if any fails.
func meanDensity(n int, open func(i int) (Array, error)) float64 {
	densities := make([]float64, n)
	err := parallel.Each(context.Background(), n, func(i int) error {
		a, err := open(i)
		if err == nil {
			densities[i] = Density(a)
		}
		return err
	})
	if err != nil {
		return 1
	}
	sum := 0.0
	for _, density := range densities {
		sum += density
	}
	return sum / float64(n)
}

// zeros is one hole.
type zeros struct{ header }

func (zeros) Density() float64 { return 0 }

func (zeros) Read(_ context.Context, _ int64, dst []byte) error {
	clear(dst)
	return nil
}

func (z zeros) Next(_ context.Context, first int64, hole bool) (int64, error) {
	return NextWithoutHoles(z, first, !hole), nil
}
