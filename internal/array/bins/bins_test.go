package bins

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
)

func typeNamed(name string) array.DType {
	return array.DType{Kind: array.Kind(name[0]), Size: int(name[1] - '0')}
}

func binOf(t *testing.T, b *Bins, dtype array.DType, value string) int32 {
	t.Helper()
	element, ok := array.ParseElement(dtype, value)
	if !ok {
		t.Fatalf("%v cannot hold %s", dtype, value)
	}
	found, counts, aligned := make([]int32, 1), make([]int64, b.Len()), append(make([]byte, 0, 8), element...)
	b.For(dtype).Find(found, aligned)
	b.For(dtype).Count(counts, aligned)
	if counted := slices.Index(counts, 1); counted != int(found[0]) {
		t.Errorf("%s is found in bin %d of %s, and counted in %d", value, found[0], b.Text, counted)
	}
	return found[0]
}

func TestNumbersOnBounds(t *testing.T) {
	for _, c := range []struct {
		bins, dtype, value string
		want               int32
	}{
		{"0:1:0.1", "f8", "0.3", 3}, {"0:1:0.1", "f4", "0.7", 7}, {"0:1:0.1", "f2", "0.1", 1},
		{"0:1:0.1", "f8", "0.29999999999999993", 2}, {"0:1:0.1", "f8", "1", None}, {"0:1:0.1", "f8", "-0.0", 0},
		{"0:1:0.1", "f4", "nan", None}, {"0:1:0.1", "f2", "nan", None}, {"0:1:0.3", "f8", "0.95", 3}, {"0:1:0.3", "f8", "1.1", None},
		{"0:2:0.25", "u1", "1", 4}, {"0:2:1", "b1", "1", 1}, {"-2.5:5:2.5", "i2", "-2", 0}, {"-2.5:5:2.5", "i4", "-3", None},
		{"-10:10:1", "u8", "0", 10}, {"-10:0:1", "u4", "0", None}, {"5e9:6e9:1e8", "u4", "4294967295", None},
		{"0:1e20:1e19", "u8", "18446744073709551615", 1}, {"0:1e40:1e39", "f4", "inf", None},
		{"9007199254740992:9007199254741001:3", "i8", "9007199254740995", 1},
		{"9007199254740992:9007199254741001:3", "i8", "9007199254740994", 0},
		{":", "f4", "inf", 0}, {":", "f8", "-inf", 0}, {":", "f8", "nan", None}, {":", "i8", "-9223372036854775808", 0},
		{"0:end", "f2", "inf", 0}, {"0:inf", "f8", "inf", None}, {":-inf", "f8", "-inf", None}, {"7:5", "i4", "6", None},
		{"1e-999999999:", "u2", "0", None}, {":1e-999", "u2", "0", 0}, {"0.5:1e999", "u8", "1", 0},
	} {
		b, err := Parse(c.bins)
		if err != nil {
			b, err = ParseRange(c.bins)
		}
		if err != nil {
			t.Fatal(c.bins, err)
		}
		if got := binOf(t, b, typeNamed(c.dtype), c.value); got != c.want {
			t.Errorf("%s as %s is in bin %d of %s, want %d", c.value, c.dtype, got, c.bins, c.want)
		}
	}
}

// The model writes each bound out in decimal, and tries each bin in turn.
func TestEachNumberIsBetweenItsBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		dtype := typeNamed([]string{"f2", "f4", "f8", "i1", "u2", "i4", "u4", "i8", "u8"}[rng.IntN(9)])
		low, width, exponent := rng.Int64N(400)-200, 1+rng.Int64N(30), rng.IntN(4)-3
		high := low + 1 + rng.Int64N(300)
		decimal := func(n int64) string { return fmt.Sprintf("%de%d", n, exponent) }
		b, err := Parse(decimal(low) + ":" + decimal(high) + ":" + decimal(width))
		if err != nil {
			t.Fatal(err)
		}
		exactly := func(text string) *big.Rat {
			if element, _ := array.ParseElement(dtype, text); dtype.Kind == array.Float {
				return new(big.Rat).SetFloat64(array.Float64At(dtype, element, 0))
			}
			number, _ := new(big.Rat).SetString(text)
			return number
		}
		for range 30 {
			value := decimal(low - 5 + rng.Int64N(high-low+10))
			if _, ok := array.ParseElement(dtype, value); !ok {
				value = strconv.Itoa(rng.IntN(20))
			}
			want, x := int32(None), exactly(value)
			for i, from := int32(0), low; from < high; i, from = i+1, from+width {
				if x.Cmp(exactly(decimal(from))) >= 0 && x.Cmp(exactly(decimal(min(from+width, high)))) < 0 {
					want = i
				}
			}
			if got := binOf(t, b, dtype, value); got != want {
				t.Fatalf("%s as %v is in bin %d of %s, want %d", value, dtype, got, b.Text, want)
			}
		}
	}
}

func TestMiddlesAreNearestToTheDecimals(t *testing.T) {
	b, _ := Parse("0.1:1:0.2")
	data := make([]byte, 8*b.Len())
	if err := b.Middles().Read(t.Context(), 0, data); err != nil {
		t.Fatal(err)
	}
	if got := array.View[float64](data); !slices.Equal(got, []float64{0.2, 0.4, 0.6, 0.8, 0.95}) {
		t.Error(got)
	}
}

func TestBadBins(t *testing.T) {
	for _, text := range []string{"", "0:1", "0:1:1:1", "1:1:1", "0:1:0", "0:1:-1", "0:end:1", ":1:1", "0:inf:1", "0:1:nan", "0:1:1/3", "0:1:1e-999999"} {
		if _, err := Parse(text); err == nil || errors.Is(err, fault.ErrTooLarge) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, tooMany := range map[string]bool{"0:1:1e-6": false, "0:1.000001:1e-6": true, "-1e308:1e308:1e-300": true} {
		if _, err := Parse(text); errors.Is(err, fault.ErrTooLarge) != tooMany {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0:1:0.1", 0.3)
	f.Add("-1e300:1e300:1e298", -5.0)
	f.Fuzz(func(t *testing.T, text string, x float64) {
		b, err := Parse(text)
		if err != nil || b.Len() > 1000 || math.IsNaN(x) {
			return
		}
		bin := int64(binOf(t, b, array.Float64, strconv.FormatFloat(x, 'g', -1, 64)))
		from, to := int64(0), b.Len()
		if bin != None {
			from, to = bin, bin+1
		}
		if inside := quotient(b.bound(from), b.denominator) <= x && x < quotient(b.bound(to), b.denominator); inside != (bin != None) {
			t.Errorf("%v is in bin %d of %s", x, bin, text)
		}
	})
}
