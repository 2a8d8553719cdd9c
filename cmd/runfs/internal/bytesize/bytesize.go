// Package bytesize is a flag value for a number of bytes, with units.
package bytesize

import (
	"errors"
	"strconv"
	"strings"
)

// Size is a number of bytes. A pointer to it is a pflag.Value.
type Size int64

const (
	smallest = 1 << 20
	largest  = 1 << 50
)

// As in dd, a bare letter is a power of 1024, and KB, MB and so on are powers of 1000.
var units = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
	"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
	"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
}

// Set parses text such as "512MiB" or "1.5G". It refuses less than 1 MiB, which is
// most likely a number of megabytes that lost its unit.
func (s *Size) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
	unit, known := units[strings.ToLower(strings.TrimSpace(suffix))]
	if err != nil || !known {
		return errors.New("want a size such as 512MiB or 2G")
	}
	bytes := number * unit
	if bytes < smallest || bytes > largest {
		return errors.New("want from 1MiB to 1024TiB")
	}
	*s = Size(bytes)
	return nil
}

// String returns the size in the largest unit that divides it.
func (s *Size) String() string {
	n, unit := int64(*s), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, larger
	}
	return strconv.FormatInt(n, 10) + unit
}

// Type names the value in help texts.
func (*Size) Type() string { return "size" }
