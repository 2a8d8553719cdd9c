package names

import (
	"cmp"
	"testing"
)

func TestCompareNumbered(t *testing.T) {
	ordered := []string{
		"", "2", "10", "a", "a-", "a0", "a01", "a1", "a1b2", "a01b10", "a2", "a09", "a10", "a99999999999999999999", "a100000000000000000000", "aa",
	}
	for i, a := range ordered {
		for j, b := range ordered {
			if got := CompareNumbered(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%q against %q is %d", a, b, got)
			}
		}
	}
}
