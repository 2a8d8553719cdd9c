package names

import (
	"cmp"
	"strings"
)

// CompareNumbered orders names by their bytes, but numbers in them by their values: scan2 before scan10.
func CompareNumbered(a, b string) int {
	const digits = "0123456789"
	for x, y := a, b; x != "" && y != ""; {
		restX, restY := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		order := cmp.Compare(x[0], y[0])
		if restX != x && restY != y {
			m, n := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
			order = cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
			x, y = restX, restY
		} else {
			x, y = x[1:], y[1:]
		}
		if x == "" || y == "" {
			order = cmp.Or(order, cmp.Compare(len(x), len(y)))
		}
		if order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}
