// Package checksum computes the sums that guard chunks.
package checksum

// Fletcher32 returns libhdf5's checksum: of big-endian words, the last padded with zero.
func Fletcher32(data []byte) uint32 {
	var a, b uint64
	for len(data) > 1 {
		n := min(len(data)&^1, 1<<16)
		for i := 0; i < n; i += 2 {
			a += uint64(data[i])<<8 | uint64(data[i+1])
			b += a
		}
		a, b, data = fold(a), fold(b), data[n:]
	}
	if len(data) == 1 {
		a += uint64(data[0]) << 8
		b += a
	}
	return uint32(fold(b)<<16 | fold(a))
}

// fold reduces modulo 65535 as libhdf5 does: only zero becomes zero.
func fold(sum uint64) uint64 {
	if sum == 0 {
		return 0
	}
	return (sum-1)%0xffff + 1
}
