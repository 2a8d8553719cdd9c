package nexus

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format/cbf"
	"runfs/internal/h5"
	"runfs/internal/store"
)

// A master with some bytes overwritten gives a header of finite numbers, or none. layout's tests have the right ones.
func FuzzExperiment(f *testing.F) {
	master, err := os.ReadFile("../../testdata/eiger/scan_master.h5")
	if err != nil {
		f.Fatal(err)
	}
	files, err := store.New(store.Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(files.Close)
	for at := 0; at < len(master); at += 296 {
		f.Add(uint32(at), []byte{0, 0, 0, 0, 0, 0, 0xf8, 0x7f})
	}
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := slices.Clone(master)
		copy(data[int(at)%len(data):], patch)
		location := files.Embedded(fstest.MapFS{"master.h5": {Data: data}}, "eiger").Child("master.h5")
		file, err := (&h5.Opener{Cache: cache.New(1 << 22)}).Open(location)
		if fault.IsMalformed(err) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		e, err := Grid(file, "/entry/data/data_000001").Experiment(t.Context())
		if err != nil {
			return
		}
		if header, _ := cbf.Header(e, 1, array.Int64, 6, 8); strings.Contains(header, " NaN ") || strings.Contains(header, "Inf ") {
			t.Error(header)
		}
	})
}
