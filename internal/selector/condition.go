package selector

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/names"
)

// condition tests as many elements of a REF as found has room for. It sets bins.None for those that fail, and else 0.
type condition func(found []int32, data []byte)

func conditionOn(t array.DType, wanted string) (condition, error) {
	switch {
	case t.Kind == array.Bytes:
		text := names.Unescape(strings.ReplaceAll(wanted, "+", "/"))
		return onEach(t, func(element []byte) bool { return string(bytes.TrimRight(element, "\x00")) == text }), nil
	case !t.IsReal():
		return nil, fmt.Errorf("values of the type %v have no order", t)
	case !strings.Contains(wanted, ":"):
		equals, err := equalTo(t, wanted)
		return onEach(t, equals), err
	}
	bin, err := bins.ParseRange(wanted)
	return func(found []int32, data []byte) { bin.For(t).Find(found, data) }, err
}

func onEach(t array.DType, passes func(element []byte) bool) condition {
	return func(found []int32, data []byte) {
		for i := range found {
			found[i] = bins.None
			if passes(data[i*t.Size:][:t.Size]) {
				found[i] = 0
			}
		}
	}
}

// equalTo rounds the number to a type of floats, so that 0.1 is the 0.1 that a table shows. With integers it is exact.
func equalTo(t array.DType, text string) (func(element []byte) bool, error) {
	x, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(x) {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	if t.Kind == array.Float {
		x = math.Copysign(math.Inf(1), x)
		if element, inRange := array.ParseElement(t, text); inRange {
			x = array.Float64At(t, element, 0)
		}
		return func(element []byte) bool { return array.Float64At(t, element, 0) == x }, nil
	}
	never := func([]byte) bool { return false }
	if math.Abs(x) > 1<<65 {
		return never, nil
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return never, nil
	}
	if t.Kind == array.Bool {
		return func(element []byte) bool { return float64(min(element[0], 1)) == x }, nil
	}
	wanted, inRange := array.ParseElement(t, exact.Num().String())
	return func(element []byte) bool { return inRange && bytes.Equal(element, wanted) }, nil
}
