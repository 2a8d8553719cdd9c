package inflate

// lengthOrder is the order in which a block gives the code for its code lengths.
var lengthOrder = [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readTables reads the header of a block that has its own codes.
func (d *decoder) readTables() error {
	const maxLiterals, maxDistances = 286, 30
	literals, distances, given := d.take(5)+257, d.take(5)+1, d.take(4)+4
	if literals > maxLiterals || distances > maxDistances {
		return errBlock
	}
	var codeLengths [len(lengthOrder)]byte
	for _, symbol := range lengthOrder[:given] {
		d.refill()
		codeLengths[symbol] = byte(d.take(3))
	}
	var table [1 << lengthBits]entry
	var lengths [maxLiterals + maxDistances]byte
	if !d.builder.build(table[:], lengthBits, codeLengths[:], literalMeanings[:], false) ||
		!d.readLengths(lengths[:literals+distances], &table) ||
		!d.builder.buildBoth(&d.dynamic, lengths[:literals], lengths[literals:literals+distances]) {
		return errLengths
	}
	return nil
}

// readLengths fills in lengths, which start as zeros.
func (d *decoder) readLengths(lengths []byte, table *[1 << lengthBits]entry) bool {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	for i := 0; i < len(lengths); {
		if d.count < 2*lengthBits {
			d.refill()
		}
		e := table[d.bits&(1<<lengthBits-1)]
		if e == invalid {
			return false
		}
		d.take(e.width())
		switch e.value() {
		case repeatLast:
			end := i + 3 + d.take(2)
			if i == 0 || end > len(lengths) {
				return false
			}
			for ; i < end; i++ {
				lengths[i] = lengths[i-1]
			}
		case fewZeros:
			i += 3 + d.take(3)
		case manyZeros:
			i += 11 + d.take(7)
		default:
			lengths[i] = byte(e.value())
			i++
		}
		if i > len(lengths) {
			return false
		}
	}
	return true
}
