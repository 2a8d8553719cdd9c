package bp

import (
	"context"
	"errors"
	"fmt"
	"sort"

	"runfs/cache"
	"runfs/internal/buffer"
	"runfs/internal/codec/fault"
	"runfs/internal/stride"
)

// codedBlock is a block that has been through an operator.
type codedBlock struct {
	*Array
	block   int
	subfile file
}

// piece is a range of a block's decoded bytes that can be had without the rest.
type piece struct {
	from, to     int64
	offset, size int64 // of its stored bytes, from the block's start
	decode       func(dst, stored []byte) error
}

type (
	piecesKey struct {
		arrayKey
		block int
	}
	pieceKey struct {
		piecesKey
		from int64
	}
)

func (b codedBlock) key() piecesKey {
	return piecesKey{arrayKey{b.dataset.id, b.Step, b.Name}, b.block}
}

// copy does a move from the decoded block. It decodes only the pieces that the move takes from.
func (b codedBlock) copy(ctx context.Context, m stride.Move, dst []byte) error {
	pieces, err := cache.LoadContext(ctx, b.dataset.Cache, cache.Bulk, b.key(), func() ([]piece, int64, error) {
		pieces, err := b.pieces(ctx)
		return pieces, int64(256 + 40*cap(pieces)), err
	})
	for at, end := m.Src, m.Src+m.Span(); at < end && err == nil; {
		at = nextSource(m, at)
		p := pieces[sort.Search(len(pieces), func(i int) bool { return pieces[i].to > at })]
		err, at = b.copyPiece(ctx, p, m, dst), p.to
	}
	return err
}

// nextSource is the first byte, from one within its span on, that a move reads.
func nextSource(m stride.Move, from int64) int64 {
	if len(m.Loops) == 0 {
		return from
	}
	turn := m.Turn((from - m.Src) / m.Loops[0].Src)
	if from >= turn.Src+turn.Span() {
		return turn.Src + m.Loops[0].Src
	}
	return nextSource(turn, from)
}

// movedBefore is how many of the bytes that a move reads lie before an offset.
func movedBefore(m stride.Move, offset int64) int64 {
	if len(m.Loops) == 0 || offset <= m.Src {
		return max(0, min(m.Run, offset-m.Src))
	}
	turns, inTurn := min(m.Loops[0].N-1, (offset-m.Src)/m.Loops[0].Src), m.Run
	for _, loop := range m.Loops[1:] {
		inTurn *= loop.N
	}
	return turns*inTurn + movedBefore(m.Turn(turns), offset)
}

// copyPiece keeps a piece only if the move leaves some of it, which another read will want.
func (b codedBlock) copyPiece(ctx context.Context, p piece, m stride.Move, dst []byte) error {
	size, moved := p.to-p.from, movedBefore(m, p.to)-movedBefore(m, p.from)
	if moved == size && len(m.Loops) == 0 {
		return b.decode(ctx, p, func() []byte { return dst[m.Dst+p.from-m.Src:][:size:size] })
	}
	if moved == size {
		scratch := buffer.Get(size) // no larger than dst
		defer scratch.Release()
		err := b.decode(ctx, p, func() []byte { return scratch.Bytes })
		m.CopyPart(dst, scratch.Bytes, p.from)
		return err
	}
	return b.copyKept(ctx, p, m, dst, moved)
}

// decode asks for its output only once there is room for the work.
func (b codedBlock) decode(ctx context.Context, p piece, output func() []byte) error {
	if size := max(p.size, p.to-p.from); size > MaxDecodedBytes {
		return b.explain(fmt.Errorf("%d bytes must be decoded at once, and the limit is %d: %w", size, MaxDecodedBytes, fault.ErrUnsupported))
	}
	share := b.dataset.Decodes.Share(p.size + 2*(p.to-p.from))
	if err := share.Acquire(ctx); err != nil {
		return err
	}
	defer share.Release()
	stored := buffer.Get(p.size)
	defer stored.Release()
	if err := b.subfile.read(share.With(ctx), stored.Bytes, b.places[b.block].offset+p.offset); err != nil {
		return err
	}
	blocksRead.Add(1)
	return b.explain(p.decode(output(), stored.Bytes))
}

// explain says which block a decoder's error is about.
func (b codedBlock) explain(err error) error {
	if err == nil {
		return nil
	}
	kind := ErrDamaged
	if errors.Is(err, fault.ErrUnsupported) {
		kind = ErrUnsupported
	}
	return fmt.Errorf("%s: %w: the block of %s at byte %d: %s", b.subfile.name, kind, b.Name, b.places[b.block].offset, err.Error())
}

// bytes reads up to size bytes of the stored block.
func (b codedBlock) bytes(ctx context.Context, offset, size int64) ([]byte, error) {
	p := b.places[b.block]
	data := make([]byte, max(0, min(size, p.size-offset)))
	return data, b.subfile.read(ctx, data, p.offset+offset)
}
