package bp

import (
	"context"

	"runfs/internal/buffer"
)

// VerifyBlock reads and decodes all of a block, and keeps nothing.
func (a *Array) VerifyBlock(ctx context.Context, block int) error {
	p := a.places[block]
	subfile, err := a.dataset.open(ctx, Subfile(int(p.subfile)))
	if err != nil {
		return err
	}
	if p.operator != noOperator {
		return codedBlock{a, block, subfile}.verify(ctx)
	}
	scratch := buffer.Get(min(p.size, scratchBytes))
	defer scratch.Release()
	for done := int64(0); done < p.size && err == nil; done += scratchBytes {
		err = subfile.read(ctx, scratch.Bytes[:min(p.size-done, scratchBytes)], p.offset+done)
	}
	return err
}

func (b codedBlock) verify(ctx context.Context) error {
	pieces, err := b.pieces(ctx)
	for i := 0; i < len(pieces) && err == nil; i++ {
		var scratch *buffer.Buffer
		err = b.decode(ctx, pieces[i], func() []byte {
			scratch = buffer.Get(pieces[i].to - pieces[i].from)
			return scratch.Bytes
		})
		if scratch != nil {
			scratch.Release()
		}
	}
	return err
}
