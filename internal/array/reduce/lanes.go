package reduce

// A long row is summed in four lanes, each of which takes every fourth value. Vector instructions
// do the same steps, so the result has the same bits on every machine.
const (
	laneCount    = 4
	leastInLanes = 64
)

// lanes is a floatSum for each lane, laid out as vectors.
type lanes struct {
	sum, lost [laneCount]float64
	count     [laneCount]int64
}

// plusRow adds the values that are not NaN.
func plusRow[T float](sum floatSum, row []T) floatSum {
	if len(row) >= leastInLanes {
		var l lanes
		whole := len(row) &^ (laneCount - 1)
		if !sumInVectors(&l, row[:whole]) {
			sumInLanes(&l, row[:whole])
		}
		for i := range laneCount {
			more := sum.plus(l.sum[i])
			sum = floatSum{more.sum, more.lost + l.lost[i], sum.count + l.count[i]}
		}
		row = row[whole:]
	}
	for _, x := range row {
		if x == x {
			sum = sum.plus(float64(x))
		}
	}
	return sum
}

func sumInLanes[T float](l *lanes, row []T) {
	for i, x := range row {
		if lane := i & (laneCount - 1); x == x {
			sum := floatSum{l.sum[lane], l.lost[lane], l.count[lane]}.plus(float64(x))
			l.sum[lane], l.lost[lane], l.count[lane] = sum.sum, sum.lost, sum.count
		}
	}
}
