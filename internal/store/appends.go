package store

import (
	"io"
	"slices"
)

// samplesOfGrowth is how many samples are compared each time that a file has grown. A writer at work makes that often.
const samplesOfGrowth = 4

// NoByte is the offset of no byte.
const NoByte = -1

// AllowAppends is AllowGrowth for a local file whose bytes stay as they are, but for the one at an offset. To tell
// growth from a rewrite it compares samples of what has been read, and then asks confirm, which may be nil.
func AllowAppends(file File, changingByte int64, confirm func() error) {
	f, ok := file.(*localFile)
	if !ok {
		return
	}
	f.AllowGrowth(func(now io.ReaderAt, size int64) error {
		f.samples.mu.Lock()
		kept := slices.Clone(f.samples.kept)
		f.samples.mu.Unlock()
		kept = slices.DeleteFunc(kept, func(s sample) bool { return s.offset <= changingByte && changingByte < s.offset+int64(s.length) })
		step := 1
		if size > f.opened.size {
			step += len(kept) / samplesOfGrowth
		}
		for i := 0; i < len(kept); i += step {
			if holds, err := kept[i].holdsIn(now); err != nil {
				return err
			} else if !holds {
				return changed(f.key.location, "was written anew")
			}
		}
		if confirm != nil {
			return confirm()
		}
		return nil
	})
}
