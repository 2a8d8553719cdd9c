package storage

import (
	"testing"

	"runfs/hdf/internal/slab"
)

func TestAHundredReadersShareTheCacheFromTheStartOfEachBand(t *testing.T) {
	const readers, size, room = 100, 8 << 20, 192 << 20
	var all bands
	for row := range int64(3) {
		kept := int64(0)
		for reader := range int64(readers) {
			key := bandKey{datasetKey{addr: reader}, slab.Band{First: row, End: row + 1}}
			kept += size / all.touch(band{bandKey: key, unread: size}, size, room)
		}
		if row > 0 && kept > room {
			t.Errorf("row %d: parts of %d bytes in all are to be kept", row, kept)
		}
	}
}
