package grouped

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/work"
)

const (
	// maxTextBytes bounds the texts that tell the groups apart.
	maxTextBytes = 64 << 20
	pieceBytes   = 512 << 10
	// mapEntryBytes is what a map holds for a key, beside its text.
	mapEntryBytes = 48
)

// scalars is a number or a text for each entry.
type scalars struct {
	values, absent array.Array // absent may be nil
	units          string
	id             work.ID
}

// canonical is the same element for equal values, or nil for no value.
func canonical(t array.DType, element []byte) []byte {
	switch {
	case t.Kind == array.Bool && element[0] != 0:
		return []byte{1}
	case t.Kind != array.Float:
		return element
	}
	switch x := array.Float64At(t, element, 0); {
	case math.IsNaN(x):
		return nil
	case x == 0: // or -0
		return zeros[:t.Size]
	}
	return element
}

var zeros [8]byte

// distinct is the values that there are, ascending.
type distinct struct {
	elements []byte
	groupOf  map[string]int32
}

func (d distinct) weight() int64 { return int64(2*len(d.elements) + mapEntryBytes*len(d.groupOf)) }

type distinctKey work.ID

// byValue makes a group of each value. It reads them all to learn which there are.
func byValue(ctx context.Context, s scalars, name string) (division, error) {
	t := s.values.DType()
	found, err := work.Do(ctx, distinctKey(s.id), work.Job[distinct]{
		Name: "the values of " + name, Memory: 2*pieceBytes + mapEntryBytes*min(array.Len(s.values), bins.Most),
		Run: func(ctx context.Context) (distinct, int64, error) {
			found, err := s.distinct(ctx, name)
			return found, found.weight(), err
		},
	})
	of := array.Map(s.values, groupType, func(dst, src []byte) {
		groups := array.View[int32](dst)
		for i := range groups {
			group, ok := found.groupOf[string(canonical(t, src[i*t.Size:][:t.Size]))]
			groups[i] = group
			if !ok {
				groups[i] = reduce.NoGroup
			}
		}
	})
	places := array.FromBytes(t, []int64{int64(len(found.groupOf))}, found.elements)
	return division{labelled.Axis{Coordinates: places}, of, found.weight()}, err
}

func (s scalars) distinct(ctx context.Context, name string) (distinct, error) {
	t, entries := s.values.DType(), array.Len(s.values)
	size := int64(t.Size)
	perPiece, most := max(1, min(entries, pieceBytes/size)), min(bins.Most, maxTextBytes/t.Size)
	data, absent, found := make([]byte, perPiece*size), make([]byte, perPiece), distinct{groupOf: map[string]int32{}}
	for first := int64(0); first < entries; first += perPiece {
		work.Progress(ctx, first, entries)
		n := min(perPiece, entries-first)
		err := cmp.Or(ctx.Err(), s.values.Read(ctx, first, data[:n*size]))
		if err == nil && s.absent != nil {
			err = s.absent.Read(ctx, first, absent[:n])
		}
		if err != nil {
			return found, err
		}
		for i := range n {
			element := canonical(t, data[i*size:][:size])
			if _, known := found.groupOf[string(element)]; !known && element != nil && absent[i] == 0 {
				found.groupOf[string(element)] = 0
			}
		}
		if len(found.groupOf) > most {
			return found, fault.New(fault.ErrTooLarge, "@by: %s has over %d values, each of which would be a group; put them in bins", name, most)
		}
	}
	for group, element := range slices.SortedFunc(maps.Keys(found.groupOf), ascending(t)) {
		found.elements, found.groupOf[element] = append(found.elements, element...), int32(group)
	}
	return found, nil
}

func ascending(t array.DType) func(a, b string) int {
	switch t.Kind {
	case array.Int:
		return func(a, b string) int { return cmp.Compare(array.LoadInt([]byte(a)), array.LoadInt([]byte(b))) }
	case array.Uint:
		return func(a, b string) int { return cmp.Compare(array.LoadUint([]byte(a)), array.LoadUint([]byte(b))) }
	case array.Float:
		return func(a, b string) int {
			return cmp.Compare(array.Float64At(t, []byte(a), 0), array.Float64At(t, []byte(b), 0))
		}
	}
	return strings.Compare
}
