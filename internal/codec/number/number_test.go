package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuadRoundsAsBigFloatDoes(t *testing.T) {
	quad := Float{Size: 16, Implied: true, SignAt: 127, ExponentAt: 112, ExponentBits: 15, MantissaBits: 112, Bias: 16383}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		// Ties, near ties, subnormal results and overflows are all common.
		high, low := random.Uint64()>>16, random.Uint64()>>59<<59|random.Uint64N(2)
		exponent := []int{-1080, -30, 1000}[random.IntN(3)] + random.IntN(60)
		stored := make([]byte, 16)
		Put(stored[:8], low)
		Put(stored[8:], uint64(exponent+16383)<<48|high)
		mantissa := new(big.Int).Lsh(new(big.Int).SetUint64(1<<48|high), 64)
		exact := new(big.Float).SetInt(mantissa.Or(mantissa, new(big.Int).SetUint64(low)))
		if want, _ := exact.SetMantExp(exact, exponent-112).Float64(); quad.Decode(stored) != want {
			t.Fatalf("%x: %v, want %v", stored, quad.Decode(stored), want)
		}
	}
}

func TestSinglesAgreeWithHardware(t *testing.T) {
	single, random := IEEE(4), rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		value := math.Ldexp(float64(random.Int64N(1<<26)-1<<25), random.IntN(300)-185)
		bits, finite := single.FromFloat(value)
		if want := float32(value); uint32(bits) != math.Float32bits(want) || finite == math.IsInf(float64(want), 0) {
			t.Fatalf("%v: %x, %v", value, bits, finite)
		}
		stored := make([]byte, 4)
		Put(stored, bits)
		if single.Decode(stored) != float64(float32(value)) {
			t.Fatalf("%x: %v", stored, single.Decode(stored))
		}
		integer := random.Uint64() >> random.IntN(64)
		if bits, _ := single.FromInteger(integer, false); uint32(bits) != math.Float32bits(float32(integer)) {
			t.Fatalf("%d: %x", integer, bits)
		}
	}
}

func TestNaN(t *testing.T) {
	x87 := Float{Size: 10, SignAt: 79, ExponentAt: 64, ExponentBits: 15, MantissaBits: 64, Bias: 16383}
	if got := x87.Decode([]byte{7: 0xc0, 8: 0xff, 9: 0x7f}); !math.IsNaN(got) {
		t.Errorf("x87: %v", got)
	}
	if bits, ok := IEEE(2).FromFloat(math.NaN()); bits != 0x7e00 || !ok {
		t.Errorf("half: %x", bits)
	}
}

func TestWideIntegersFitOrFail(t *testing.T) {
	ones := slices.Repeat([]byte{0xff}, 16)
	for _, c := range []struct {
		stored       []byte
		signed, fits bool
	}{
		{ones, true, true},
		{ones, false, false},
		{[]byte{7: 0x80, 15: 0}, false, true},
		{[]byte{7: 0x80, 15: 0}, true, false},
		{[]byte{12: 1, 15: 0}, true, false},
	} {
		value, fits := Integer{Size: 16, Precision: 128, Signed: c.signed}.Decode(c.stored)
		if fits != c.fits || value != Get(c.stored[:8]) {
			t.Errorf("%+v: %x, %v", c, value, fits)
		}
	}
}
