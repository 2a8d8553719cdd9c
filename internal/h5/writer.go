package h5

import (
	"fmt"

	"runfs/hdf"
)

const heldByWriter = "a writer that is not in SWMR mode has it open, or died with it open (then see h5clear -s)"

// Held is an error if a writer that is not in SWMR mode has the file open, or died with it open. libhdf5 refuses such a file.
func (f *File) Held() error {
	if f.superblock.writer != hdf.PlainWriter {
		return nil
	}
	return f.MayBeHeld()
}

// MayBeHeld also believes the flags of older superblocks, which may be stale.
func (f *File) MayBeHeld() error {
	if !f.superblock.mayBeHeld && f.superblock.writer != hdf.PlainWriter {
		return nil
	}
	return fmt.Errorf("%s: %s", f.Location, heldByWriter)
}
