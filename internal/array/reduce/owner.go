package reduce

import (
	"context"
	"fmt"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/work"
)

// Totals are kept as long as indexes are, if they took this much reading and all of the reduction's are this small.
const (
	dearBytes = 16 << 20
	keptBytes = 128 << 20
)

// A share is the results of one pass: the same tile of each of some groups.
type share struct {
	firstGroup, endGroup int64
	tileStart, results   int64 // in a group
}

// shareAt picks the pass for the first of n results that are wanted.
func (r *reduction) shareAt(first, n int64) share {
	plan, results := r.plan(), array.Count(r.kept)
	group, inGroup := first/results, first%results
	tile := boxAround(inGroup, plan.tile, r.kept)
	s := share{group, group + 1, tile.Locate(0, r.kept), tile.Len()}
	switch {
	case r.needs.spread: // six arrays, read in different ranges, must ask for the same passes
		s.firstGroup -= group % plan.groupsInPass
		s.endGroup = min(s.firstGroup+plan.groupsInPass, r.groupCount)
	case inGroup == 0: // a group that the read cuts has its own pass, which the next read finds
		s.endGroup = group + max(1, min(plan.groupsInPass, n/results))
	}
	return s
}

type passKey struct {
	id work.ID
	share
}

// finished runs the pass of a share as owned work, unless it is cached.
func (r *reduction) finished(ctx context.Context, s share) (*pass, error) {
	return work.Resume(ctx, passKey{r.id, s}, func() work.Resumable[*pass] {
		plan, each := r.plan(), r.bytesPerResult()
		groups, results := s.endGroup-s.firstGroup, s.results
		all, first := r.groupCount*array.Count(r.kept), s.firstGroup*array.Count(r.kept)+s.tileStart
		job := work.Resumable[*pass]{Name: r.name, Cost: groups*results*each + 512, Start: func() *pass {
			return &pass{reduction: r, share: s, totals: r.newTotals(int(groups * results))}
		}}
		if r.countsSizes() {
			job.Cost += 8 * groups
		}
		if groups*results < all {
			job.Name += fmt.Sprintf(", values %d:%d of %d", first, first+groups*results, all)
		}
		read := float64(groups) * r.bytesUnderTile() / float64(r.groupsInChunk())
		if job.Long = read >= dearBytes; job.Long && all <= keptBytes/each {
			job.Class = cache.Metadata
		}
		block := max(array.Count(plan.block)*int64(r.values.DType().Size), blocksPerCore*limits.blockBytes)
		job.Memory = job.Cost + int64(min(read, float64(min(mostRoundBytes, int64(cores())*block))))
		if of := r.groups().of; of != nil {
			job.Memory += windowBytesEach * min(array.Len(of), limits.windowEntries)
		}
		return job
	})
}

// groupsInChunk is over 1 where each entry is a group, and a chunk has several.
func (r *reduction) groupsInChunk() int64 {
	if r.values.Shape()[0] == r.groupCount {
		return r.plan().chunks.Shape[0]
	}
	return 1
}

// bytesUnderTile estimates what must be read for one tile of one group.
func (r *reduction) bytesUnderTile() float64 {
	plan, shape := r.plan(), r.values.Shape()
	under := array.Region{{Count: max(1, shape[0]/max(1, r.groupCount))}}
	for i, reduced := range r.reduced {
		under = append(under, array.Axis{Count: plan.tile[i]})
		if reduced {
			under[i+1].Count = max(1, shape[i+1])
		}
	}
	return float64(boxes(plan.chunks.Shape, under)) * float64(plan.chunks.Bytes)
}
