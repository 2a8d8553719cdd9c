package storage

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"runfs/hdf/internal/filter"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
	"runfs/internal/parallel"
	"runfs/internal/stride"
)

const (
	// MaxChunkBytes bounds a filtered chunk, which must be decoded whole.
	MaxChunkBytes = 2 << 30
	// A request below this size, or below a chunk's, is likely followed by its neighbours.
	smallRequest = 64 << 10
	// A request that decodes more than this does so on several cores.
	parallelAbove = 4 << 20
	// Filtered chunks that lie together are read together, up to this many decoded bytes.
	batchBytes = 512 << 10
	batchGap   = 4 << 10
)

// ChunksDecoded counts the chunks that were decoded or, if unfiltered, read.
var ChunksDecoded atomic.Int64

// chunkReader serves one request.
type chunkReader struct {
	*Dataset
	dst   []byte
	index *format.ChunkIndex
	plain gatherer
	batch []task

	partBytes int64 // how much of a chunk is kept as one value

	workers *errgroup.Group // nil if the caller's goroutine does it all
	failed  context.Context
}

// placedChunk is a chunk with the bytes of its rows that lie within the extent. Writers that
// compress for themselves may store no more of a last chunk, and HDF5 1.x reads that.
type placedChunk struct {
	format.Chunk
	cut int64
}

func (d *Dataset) place(chunk format.Chunk, position []int64) placedChunk {
	rows := d.Layout.ChunkShape[0]
	return placedChunk{chunk, d.Layout.ChunkBytes / rows * min(rows, d.Extent[0]-position[0]*rows)}
}

// task is a filtered chunk, and what to take from it.
type task struct {
	placedChunk
	moves []stride.Move
}

func (d *Dataset) readChunks(request slab.Request, dst []byte) error {
	index, err := d.Source.ChunkIndex(d.Dataset)
	if err != nil {
		return err
	}
	r := &chunkReader{Dataset: d, dst: dst, index: index, plain: gatherer{read: d.readData, dst: dst, maxGap: cheapGap}}
	tiles := request.Tiles(d.Layout.ChunkShape, int64(d.Type.Size))
	if d.Pipeline != nil {
		r.partBytes = d.partBytes(request)
		if n := tiles.Estimate(); n > 1 && saturate.Mul(n, d.Layout.ChunkBytes) > parallelAbove {
			r.workers, r.failed = errgroup.WithContext(d.Source.Context())
			r.workers.SetLimit(int(max(1, min(int64(runtime.GOMAXPROCS(0)), d.Decodes.Size()/d.Layout.ChunkBytes))))
		}
	}
	err = tiles.Visit(r.readTile)
	if err == nil {
		err = r.plain.flush()
	}
	if err == nil {
		err = r.flushBatch()
	}
	if r.workers != nil {
		err = cmp.Or(r.workers.Wait(), err)
	}
	return err
}

func (r *chunkReader) readTile(tile *slab.Tile) error {
	found, err := r.index.Find(tile.Position)
	switch {
	case err != nil:
		return err
	case found.Addr == format.Undefined:
		for _, m := range tile.Moves {
			m.Fill(r.dst, r.Fill)
		}
		return nil
	}
	chunk, filtered := r.place(found, tile.Position), r.filtered(tile.Position, found.Mask)
	if err := r.check(chunk, filtered); err != nil {
		return r.Source.At("chunk", chunk.Addr, err)
	}
	if !filtered {
		ChunksDecoded.Add(1)
		return r.plain.addTile(tile, chunk.Addr)
	}
	if r.copyKept(task{chunk, tile.Moves}) {
		return nil
	}
	t := task{chunk, slices.Clone(tile.Moves)}
	if r.whole(t) || tile.Enclosed && int64(len(r.dst)) >= max(smallRequest, r.Layout.ChunkBytes) {
		return r.addToBatch(t)
	}
	return r.run(func() error { return r.decodeShared(t) })
}

// filtered reports whether any filter was applied to a chunk.
func (d *Dataset) filtered(position []int64, mask uint32) bool {
	if all := uint32(1)<<len(d.Pipeline) - 1; mask&all == all {
		return false
	}
	if d.Layout.PlainEdges {
		for axis, size := range d.Layout.ChunkShape {
			if size > d.Extent[axis]-position[axis]*size {
				return false
			}
		}
	}
	return true
}

func (d *Dataset) check(chunk placedChunk, filtered bool) error {
	if filtered {
		if err := filter.Check(d.Pipeline, chunk.Mask); err != nil {
			return format.FilterError(err)
		}
	} else if chunk.Size != d.Layout.ChunkBytes && chunk.Size != chunk.cut {
		return format.Damaged("it has %d bytes, not %d", chunk.Size, d.Layout.ChunkBytes)
	}
	if err := d.Source.Check(chunk.Addr, chunk.Size); err != nil {
		return err
	}
	if size := max(d.Layout.ChunkBytes, chunk.Size); filtered && size > MaxChunkBytes {
		return format.Unsupported("a filtered chunk of %d bytes, over the limit of %d", size, int64(MaxChunkBytes))
	}
	return nil
}

func (r *chunkReader) addToBatch(t task) error {
	if n := len(r.batch); n > 0 {
		last := r.batch[n-1]
		gap, span := t.Addr-last.Addr-last.Size, t.Addr+t.Size-r.batch[0].Addr
		if gap < 0 || gap > batchGap || max(span, int64(n+1)*r.Layout.ChunkBytes) > batchBytes {
			if err := r.flushBatch(); err != nil {
				return err
			}
		}
	}
	r.batch = append(r.batch, t)
	return nil
}

func (r *chunkReader) flushBatch() error {
	batch := r.batch
	r.batch = nil
	if batch == nil {
		return nil
	}
	return r.run(func() error { return r.decodeBatch(batch) })
}

// run does a job now, or hands it to a worker.
func (r *chunkReader) run(job func() error) error {
	if r.workers == nil {
		return job()
	}
	r.workers.Go(func() (err error) {
		defer parallel.Recover(&err)
		return job()
	})
	return r.failed.Err()
}
