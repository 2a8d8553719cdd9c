package layout

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/format"
)

// Extents lists the ranges of source files which, joined, are a range of an array's file, if it has
// such. With a length of 0 it tells whether the bytes around off are stored as they are.
// isArray is false for text, pictures and folders.
func (n *Node) Extents(ctx context.Context, off, length int64) (extents []array.Extent, found, isArray bool) {
	if n.Kind() != File {
		return nil, false, false
	}
	bulk, isArray := n.inner.Content.(format.Bulk)
	if isArray && off >= 0 && off+max(length, 1) <= n.Size() {
		extents, found = bulk.Extents(n.tree.context(ctx), off, length)
	}
	return extents, found, isArray
}

// Span is the least range of a file around an offset that seems to cut no chunk, and so is best read
// in one call. It is empty if nothing is known.
func (n *Node) Span(off int64) (start, end int64) {
	if bulk, ok := n.inner.Content.(format.Bulk); ok && off >= 0 && off < n.Size() {
		return bulk.Span(off)
	}
	return off, off
}

// Strip is a part of a file. Each Run of its bytes lie side by side in the file, the first
// from Offset on, and the others Pitch apart.
type Strip struct {
	*Node
	Offset, Run, Pitch int64
}

// Strips divides a file for a copy that can write anywhere. Reading one after another decodes each
// chunk once, however small the cache. What they leave out is zeros.
func (n *Node) Strips() []Strip {
	if n.Kind() != File {
		return nil
	}
	var strips []Strip
	for _, strip := range format.StripsOf(n.inner.Content) {
		node, inner := *n, *n.inner
		node.inner, inner.Content = &inner, strip.Content
		strips = append(strips, Strip{&node, strip.Offset, strip.Run, strip.Pitch})
	}
	return strips
}
