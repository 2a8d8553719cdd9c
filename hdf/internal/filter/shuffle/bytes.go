// Package shuffle puts bytes and bits that were grouped by significance back into their elements.
package shuffle

// UndoBytes undoes a byte shuffle of elements of the given size.
func UndoBytes(dst, src []byte, size int) {
	count := len(src) / size
	copy(dst[count*size:], src[count*size:])
	for j := 0; j < size && count > 0; j++ {
		for i, b := range src[j*count : (j+1)*count] {
			dst[i*size+j] = b
		}
	}
}
