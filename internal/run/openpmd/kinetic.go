package openpmd

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
	"runfs/internal/labelled"
)

// Both are exact in SI.
const (
	lightMetresPerSecond = 299792458
	electronvoltJoules   = 1.602176634e-19
)

// quantity is a record component. One real particle has values * unitSI / weighting^power of it.
type quantity struct {
	values        array.Array // float64
	unitSI, power float64
}

// kinetic is the kinetic energies in one iteration, in eV.
type kinetic struct {
	momentum        []quantity
	mass, weighting quantity // the weighting has no values unless a power needs it
}

// newKinetic takes an iteration's keys, and why a key that it lacks may have been lost.
// With fault.ErrInvalid the result still has its count.
func newKinetic(keys map[string]labelled.Entries, lost map[string]error) (k kinetic, err error) {
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		// Without a component, the others would give too little. A lost record is lost in its components too.
		if _, has := keys[name]; !has && name != weighting && name != momentum {
			return k, fault.Unreadable(lost[name])
		}
	}
	if _, has := keys[mass]; !has {
		return k, fault.New(fault.ErrUnreadable, "there is no mass")
	}
	k.mass.values = keys[mass].Values
	weighted := ""
	for _, name := range slices.Sorted(maps.Keys(keys)) { // which has the weighting last
		if name == weighting && weighted == "" {
			continue
		}
		e := keys[name]
		if !e.Values.DType().IsReal() || !slices.Equal(e.Values.Shape(), []int64{k.count()}) {
			return k, fault.New(fault.ErrUnreadable, "%s is %s of shape %v, not a real number for each of %d masses",
				name, e.Values.DType().Name(), e.Values.Shape(), k.count())
		}
		q := quantity{values: array.Convert(e.Values, array.Float64), unitSI: e.Scale.Factor}
		if name == weighting {
			k.weighting = q
			return k, nil
		}
		if q.power, err = weightingPower(name, e); err != nil {
			return k, err
		}
		if q.power != 0 {
			weighted = name
		}
		if name == mass {
			k.mass = q
		} else {
			k.momentum = append(k.momentum, q)
		}
	}
	switch {
	case weighted == "":
		return k, nil
	case lost[weighting] != nil:
		return k, fault.Unreadable(lost[weighting])
	}
	return k, fault.New(fault.ErrInvalid, "%s is that of a macroparticle, and there is no weighting to divide it by", weighted)
}

// weightingPower is 0 for a record that is not macroWeighted.
func weightingPower(name string, e labelled.Entries) (float64, error) {
	label, err := e.Label()
	if err != nil {
		return 0, fault.Unreadable(err)
	}
	_, failures := label.Attributes.Values()
	isMacro, _ := label.Attributes.Numbers("macroWeighted")
	power, _ := label.Attributes.Numbers("weightingPower")
	switch {
	case failures["macroWeighted"] != "" || len(isMacro) == 0 && failures[""] != "":
		return 0, fault.New(fault.ErrUnreadable, "the attribute macroWeighted of %s cannot be read", name)
	case !slices.Equal(isMacro, []float64{1}):
		return 0, nil
	case len(power) != 1:
		return 0, fault.New(fault.ErrInvalid, "%s is macroWeighted, but has no weightingPower", name)
	}
	return power[0], nil
}

func (k kinetic) count() int64         { return k.mass.values.Shape()[0] }
func (k kinetic) DType() array.DType   { return array.Float64 }
func (k kinetic) Shape() []int64       { return k.mass.values.Shape() }
func (k kinetic) Chunks() array.Chunks { return array.ChunksOf(k.momentum[0].values) }

// batchParticles keeps the buffers of a read in a core's own cache.
const batchParticles = 16 << 10

func (k kinetic) Read(ctx context.Context, first int64, dst []byte) error {
	for batch := range slices.Chunk(dst, 8*batchParticles) {
		if err := k.readBatch(ctx, first, batch); err != nil {
			return err
		}
		first += batchParticles
	}
	return nil
}

func (k kinetic) readBatch(ctx context.Context, first int64, dst []byte) error {
	n := len(dst)
	borrowed := buffer.Get(3 * int64(n))
	defer borrowed.Release()
	scratch := borrowed.Bytes
	squares, values, weights := array.View[float64](scratch[:n]), scratch[n:2*n], scratch[2*n:]
	if k.weighting.values != nil {
		if err := k.weighting.values.Read(ctx, first, weights); err != nil {
			return err
		}
	}
	// read gives a quantity of one real particle in SI, times a factor.
	read := func(q quantity, factor float64) ([]float64, error) {
		err := q.values.Read(ctx, first, values)
		each := array.View[float64](values)
		floats.Scale(q.unitSI*factor, each)
		if q.power != 0 {
			for i, w := range array.View[float64](weights) {
				w *= k.weighting.unitSI
				if q.power != 1 {
					w = math.Pow(w, q.power)
				}
				each[i] /= w
			}
		}
		return each, err
	}
	clear(squares)
	for _, component := range k.momentum {
		pc, err := read(component, lightMetresPerSecond/electronvoltJoules)
		if err != nil {
			return err
		}
		// The conversions forbid fused multiply-adds, so that every processor gives the same bytes.
		for i, x := range pc {
			squares[i] += float64(x * x)
		}
	}
	rest, err := read(k.mass, lightMetresPerSecond*lightMetresPerSecond/electronvoltJoules)
	for i, square := range squares {
		// Unlike √(p²c² + m²c⁴) - mc², this keeps the digits of a slow particle.
		if square != 0 {
			squares[i] = square / (math.Sqrt(square+float64(rest[i]*rest[i])) + rest[i])
		}
	}
	copy(dst, scratch[:n])
	return err
}
