package bp

import (
	"context"
	"sync"

	"runfs/cache"
	"runfs/internal/buffer"
	"runfs/internal/stride"
)

// recycledBytes is the largest piece that lies in a scratch buffer, whose size is rounded up.
const recycledBytes = 4 << 20

// keptPiece is in the cache until as much has been taken from it as it has. By then a reader that goes through
// the array is done with it, and its memory is best used again at once.
type keptPiece struct {
	data   []byte
	buffer *buffer.Buffer // holds data, or is nil

	mu      sync.Mutex
	copying int
	left    int64 // bytes that nobody has taken
}

// copyKept does a move, which takes so many bytes of a piece, through the cache.
func (b codedBlock) copyKept(ctx context.Context, p piece, m stride.Move, dst []byte, moved int64) error {
	key, size := pieceKey{b.key(), p.from}, p.to-p.from
	for {
		kept, err := cache.LoadContext(ctx, b.dataset.Cache, cache.Bulk, key, func() (*keptPiece, int64, error) {
			kept := &keptPiece{left: size}
			return kept, size, b.decode(ctx, p, kept.allocate)
		})
		if err != nil {
			return err
		}
		if kept.enter(moved, func() { cache.Drop(b.dataset.Cache, cache.Bulk, key) }) {
			m.CopyPart(dst, kept.data, p.from)
			kept.leave()
			return nil
		}
	}
}

func (k *keptPiece) allocate() []byte {
	if k.left > recycledBytes {
		k.data = make([]byte, k.left)
	} else {
		k.buffer = buffer.Get(k.left)
		k.data = k.buffer.Bytes
	}
	return k.data
}

// enter is false if the piece's memory has been handed back. It calls drop once the piece is used up.
func (k *keptPiece) enter(taking int64, drop func()) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.data == nil {
		return false
	}
	if k.left -= taking; k.left <= 0 {
		drop()
	}
	k.copying++
	return true
}

func (k *keptPiece) leave() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.copying--; k.copying == 0 && k.left <= 0 && k.buffer != nil {
		k.buffer.Release()
		k.data, k.buffer = nil, nil
	}
}
