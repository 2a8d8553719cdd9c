package export

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"runfs/internal/buffer"
	"runfs/internal/parallel"
	"runfs/layout"
)

const (
	pieceBytes = 4 << 20
	// Rows of a sparse array give many short extents, which are cheaper to read together.
	shortestPiece = 256 << 10
	blockBytes    = 4096
)

// copyData writes the node's data into a file that is one hole of the same size.
func (w *writer) copyData(file *os.File, node *layout.Node) error {
	padding := node.Size()
	for _, strip := range node.Strips() {
		if err := w.copyStrip(stripWriter{file, strip}, strip.Node); err != nil {
			return err
		}
		padding -= strip.Size()
	}
	w.advance(padding)
	return nil
}

// stripWriter puts the bytes of a strip in their places in the whole file.
type stripWriter struct {
	file  *os.File
	strip layout.Strip
}

func (s stripWriter) WriteAt(data []byte, off int64) (written int, err error) {
	for written < len(data) && err == nil {
		run, inRun := (off+int64(written))/s.strip.Run, (off+int64(written))%s.strip.Run
		n := int(min(int64(len(data)-written), s.strip.Run-inRun))
		n, err = s.file.WriteAt(data[written:][:n], s.strip.Offset+run*s.strip.Pitch+inRun)
		written += n
	}
	return written, err
}

func (w *writer) copyStrip(file io.WriterAt, node *layout.Node) error {
	pieces, ctx := errgroup.WithContext(w.ctx)
	sparse := node.Allocated() < node.Size()
	splitErr := w.eachPiece(node, sparse, func(off, length int64) error {
		select {
		case w.jobs <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		pieces.Go(func() (err error) {
			defer parallel.Recover(&err)
			defer func() { <-w.jobs }()
			piece := buffer.Get(length)
			defer piece.Release()
			if n, err := node.ReadAtContext(ctx, piece.Bytes, off); n < len(piece.Bytes) {
				return err
			}
			defer w.advance(length)
			if sparse {
				return writeAroundZeros(file, piece.Bytes, off)
			}
			_, err = file.WriteAt(piece.Bytes, off)
			return err
		})
		return nil
	})
	if err := pieces.Wait(); err != nil {
		return err
	}
	return splitErr
}

// eachPiece covers all that is not a hole.
func (w *writer) eachPiece(node *layout.Node, sparse bool, visit func(off, length int64) error) (err error) {
	for off, size := int64(0), node.Size(); off < size; {
		start, end := off, size
		if sparse {
			if start, err = node.Next(w.ctx, off, false); err != nil {
				return err
			}
			w.advance(start - off)
			if start == size {
				return nil
			}
			if end, err = node.Next(w.ctx, start, true); err != nil {
				return err
			}
			end = start + min(max(end-start, shortestPiece), size-start)
		}
		for off = start; off < end; off += min(pieceBytes, end-off) {
			if err := visit(off, min(pieceBytes, end-off)); err != nil {
				return err
			}
		}
	}
	return nil
}

var zeros [blockBytes]byte

// writeAroundZeros leaves the file's blocks that would be all zeros as holes.
func writeAroundZeros(file io.WriterAt, data []byte, off int64) error {
	start := 0 // of what is still to be written
	for next := 0; next < len(data); {
		end := min(len(data), next+blockBytes-int((off+int64(next))%blockBytes))
		if bytes.Equal(data[next:end], zeros[:end-next]) {
			if _, err := file.WriteAt(data[start:next], off+int64(start)); err != nil {
				return err
			}
			start = end
		}
		next = end
	}
	_, err := file.WriteAt(data[start:], off+int64(start))
	return err
}
