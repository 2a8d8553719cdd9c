package format

import (
	"context"
	"sync"

	"runfs/internal/array"
)

// windowBytes is the most that a table of thousands of columns holds of all of them. Its pieces have
// few lines, and to read each column anew for each would take time by the square of their number.
const windowBytes = 16 << 20

// window is a vector that is read so many elements at a time. It keeps the last of those reads.
type window struct {
	array.Array
	length int64

	mu    sync.Mutex
	start int64
	held  []byte
}

// inWindows puts a window on each column of numbers, and returns the bytes that those may hold.
func inWindows(columns []Column, length int64) (windowed []Column, heldBytes int64) {
	for _, column := range columns {
		if t := column.Values.DType(); t.IsNumber() {
			heldBytes += min(length, array.Len(column.Values)) * int64(t.Size)
			column.Values = &window{Array: column.Values, length: length}
		}
		windowed = append(windowed, column)
	}
	return windowed, heldBytes
}

func (w *window) Read(ctx context.Context, first int64, dst []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for size := int64(w.DType().Size); len(dst) > 0; {
		if start := first / w.length * w.length; w.held == nil || start != w.start {
			w.start, w.held = start, make([]byte, min(w.length, array.Len(w)-start)*size)
			if w.Array.Read(ctx, start, w.held) != nil {
				w.held = nil
				return w.Array.Read(ctx, first, dst) // the failure may lie in other lines
			}
		}
		n := copy(dst, w.held[(first-w.start)*size:])
		first, dst = first+int64(n)/size, dst[n:]
	}
	return nil
}

// holding is content whose arrays hold memory too.
type holding struct {
	Content
	heldBytes int64
}

func (h holding) Weight() int64 { return WeightOf(h.Content) + h.heldBytes }
