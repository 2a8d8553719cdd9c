package array

import (
	"context"
	"slices"

	"runfs/internal/parallel"
)

// sideBySideBytes is the least read for which several layers are worth asking at once.
const sideBySideBytes = 256 << 10

type stacked struct {
	header
	layers   []Array
	layerLen int64 // of one entry of one layer
}

// Stack lays arrays of one type and shape side by side, along a new axis after the first:
// n arrays of (entries, ...) become (entries, n, ...). There must be at least one.
func Stack(layers []Array) Array {
	shape := layers[0].Shape()
	return &stacked{header{layers[0].DType(), slices.Insert(slices.Clone(shape), 1, int64(len(layers)))}, layers, Count(shape[1:])}
}

func (s *stacked) Slice(region Region) Array {
	across, within := region[1], slices.Delete(slices.Clone(region), 1, 2)
	if across.Count == 0 {
		return nil
	}
	within[0].Dropped = false
	kept := make([]Array, across.Count)
	for i := range across.Count {
		kept[i] = Slice(s.layers[across.Start+i*across.Step], within)
	}
	if region[0].Dropped || across.Dropped {
		return Reshape(Stack(kept), region.Shape())
	}
	return Stack(kept)
}

// before is how many elements of a layer lie before a flat position.
func (s *stacked) before(layer int, position int64) int64 {
	entryLen := s.layerLen * int64(len(s.layers))
	return position/entryLen*s.layerLen + min(max(position%entryLen-int64(layer)*s.layerLen, 0), s.layerLen)
}

// place is the flat position of a layer's element.
func (s *stacked) place(layer int, position int64) int64 {
	return (position/s.layerLen*int64(len(s.layers))+int64(layer))*s.layerLen + position%s.layerLen
}

func (s *stacked) Read(ctx context.Context, first int64, dst []byte) error {
	if len(dst) == 0 {
		return nil
	}
	end := first + int64(len(dst)/s.dtype.Size)
	touched := int(min((end-1)/s.layerLen-first/s.layerLen+1, int64(len(s.layers))))
	read := func(i int) error {
		return s.readLayer(ctx, int((first/s.layerLen+int64(i))%int64(len(s.layers))), first, end, dst)
	}
	if len(dst) >= sideBySideBytes {
		return parallel.Each(ctx, touched, read)
	}
	for i := range touched {
		if err := read(i); err != nil {
			return err
		}
	}
	return nil
}

// readLayer fills one layer's share of dst. Small entries are read together, and then spread.
func (s *stacked) readLayer(ctx context.Context, layer int, first, end int64, dst []byte) error {
	size := int64(s.dtype.Size)
	from, to := s.before(layer, first), s.before(layer, end)
	var together []byte
	if s.layerLen*size <= nearBytes*8 && to-from > s.layerLen {
		together = make([]byte, (to-from)*size)
		if err := s.layers[layer].Read(ctx, from, together); err != nil {
			return err
		}
	}
	for from < to {
		n := min(to-from, s.layerLen-from%s.layerLen)
		share := dst[(s.place(layer, from)-first)*size:][:n*size]
		if together != nil {
			together = together[copy(share, together):]
		} else if err := s.layers[layer].Read(ctx, from, share); err != nil {
			return err
		}
		from += n
	}
	return nil
}

func (s *stacked) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	nearest := Len(s)
	for layer, a := range s.layers {
		if nearest <= first {
			break
		}
		if from := s.before(layer, first); from < s.before(layer, nearest) {
			found, err := Next(ctx, a, from, hole)
			if err != nil {
				return 0, err
			}
			if found < Len(a) {
				nearest = min(nearest, s.place(layer, found))
			}
		}
	}
	return nearest, nil
}

func (s *stacked) Density() float64 {
	return meanDensity(len(s.layers), func(i int) (Array, error) { return s.layers[i], nil })
}
