package reduce

import (
	"context"
	"math"

	"runfs/internal/array"
)

// NoStep is the step of a reading that is in none.
const NoStep = -1

// Scan is the steps that a motor made.
type Scan struct {
	Positions []float64 // the mean reading in each step
	StepOf    []int64   // for each reading
}

// FindSteps divides a vector of real numbers into steps. One begins at a finite reading, and goes
// on while readings stay less than resolution from that. Steps of fewer than least are dropped.
// A least of 0 is chosen from the steps' lengths.
func FindSteps(ctx context.Context, readings array.Array, resolution float64, least int64) (Scan, error) {
	t := readings.DType()
	data := make([]byte, array.ByteLen(readings))
	if err := readings.Read(ctx, 0, data); err != nil {
		return Scan{}, err
	}
	scan := Scan{StepOf: make([]int64, len(data)/t.Size)}
	var steps [][]int
	for i := range scan.StepOf {
		scan.StepOf[i] = NoStep
		switch x, last := array.Float64At(t, data, i), len(steps)-1; {
		case math.IsNaN(x) || math.IsInf(x, 0):
		case last < 0 || distance(t, data, steps[last][0], i) >= resolution:
			steps = append(steps, []int{i})
		default:
			steps[last] = append(steps[last], i)
		}
	}
	if least == 0 {
		least = usualLeast(steps)
	}
	for _, step := range steps {
		if int64(len(step)) < least {
			continue
		}
		var sum floatSum
		for _, i := range step {
			scan.StepOf[i], sum = int64(len(scan.Positions)), sum.plus(array.Float64At(t, data, i))
		}
		scan.Positions = append(scan.Positions, sum.mean())
	}
	return scan, nil
}

// usualLeast is the rule of EXtra's Scan: half the mean length of the steps of several readings, and at least 2.
func usualLeast(steps [][]int) int64 {
	var count, readings int64
	for _, step := range steps {
		if len(step) > 1 {
			count, readings = count+1, readings+int64(len(step))
		}
	}
	return max(2, readings/max(1, 2*count))
}

// distance subtracts 64-bit integers before it rounds them.
func distance(t array.DType, data []byte, i, j int) float64 {
	if t.Kind == array.Float || t.Size < 8 {
		return math.Abs(array.Float64At(t, data, i) - array.Float64At(t, data, j))
	}
	a, b := le.Uint64(data[8*i:]), le.Uint64(data[8*j:])
	if t.Kind == array.Int {
		a, b = a^1<<63, b^1<<63
	}
	return float64(max(a, b) - min(a, b))
}
