package filter

import "runfs/internal/codec/inflate"

// Noisy reports whether InflatePair suits a chunk: gzip was its last filter, and did not shrink
// it to under two fifths. Chunks that shrank more are mostly matches, which gain nothing.
func Noisy(pipeline []Filter, mask uint32, stored, decoded int64) bool {
	last := len(pipeline) - 1
	return last >= 0 && last < maxStages && pipeline[last].ID == idGzip && !skipped(pipeline[last], last, mask) &&
		stored >= decoded/5*2 && (last == 0 || last == 1 && pipeline[0].ID == idShuffle)
}

// InflatePair undoes gzip in two Noisy chunks at once, and returns the bit to add to their masks
// for Decode to do the rest. If either does not fill its dst, that is 0, and Decode can tell why.
func InflatePair(pipeline []Filter, dst, src [2][]byte) (undone uint32) {
	if !inflate.ZlibPair(dst, src) {
		return 0
	}
	return 1 << (len(pipeline) - 1)
}
