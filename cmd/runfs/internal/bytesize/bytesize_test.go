package bytesize

import "testing"

func TestSet(t *testing.T) {
	for text, want := range map[string]string{
		"256MiB": "256MiB", "2g": "2GiB", "1.5G": "1536MiB", "64 M": "64MiB", "2MB": "2000000B", "1048576": "1MiB", "1TiB": "1TiB",
	} {
		var size Size
		if err := size.Set(text); err != nil || size.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, size.String(), err, want)
		}
	}
	for _, text := range []string{"", "M", "256", "0G", "-1G", "1e9", "1..2G", "5 furlongs", "NaN", "99999999999T"} {
		if new(Size).Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
