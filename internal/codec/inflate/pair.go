package inflate

// ZlibPair decompresses two streams side by side, and reports whether each was sound and filled
// its dst exactly. Each literal of one stream must wait for the lookup of the one before, and
// noise is nearly all literals. So the processor does two streams in little more time than one.
func ZlibPair(dst, src [2][]byte) bool {
	if checkHeader(src[0]) != nil || checkHeader(src[1]) != nil {
		return false
	}
	a, b := start(dst[0], src[0][headerSize:]), start(dst[1], src[1][headerSize:])
	for a.running() && b.running() {
		switch {
		case !a.preparePairLoop():
			a.advance()
		case !b.preparePairLoop():
			b.advance()
		case pairLoop(a, b):
			a.step()
			b.step()
		default:
			a.err, b.err = errDistance, errDistance
		}
	}
	sound := true
	for i, d := range [...]*decoder{a, b} {
		n, rest, err := d.finish()
		sound = sound && err == nil && n == len(dst[i]) && verify(dst[i], rest) == nil
	}
	return sound
}

func (d *decoder) preparePairLoop() bool { return d.tables == &d.dynamic && d.prepareFastLoop() }
