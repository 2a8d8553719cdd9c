package fs

import (
	"context"

	"runfs/internal/buffer"
)

const smallFileBytes = 64 << 10

// sendAhead puts a small file in the page cache at its first open, which spares its reader a round trip.
// That is only for what is stored as it is, since other small files may take a long pass. It fails only
// if the caller has left: the read that follows says what is wrong with a file.
func (f *fileSystem) sendAhead(req request, file *openFile) error {
	n := file.node
	// The kernel would make us wait for a page that another reader has asked for.
	if n.size == 0 || n.size > smallFileBytes || file.direct || file.guest != nil || n.cached.Load() || f.nodes.held(n) != nil {
		return nil
	}
	_, err := await(f, req, func(ctx context.Context) (none struct{}, _ error) {
		if _, verbatim, _ := file.item.Extents(ctx, n.size-1, 0); !verbatim {
			return none, nil
		}
		content := buffer.Get(n.size)
		defer content.Release()
		_, err := file.item.ReadAtContext(ctx, content.Bytes, 0)
		if err == nil && f.nodes.held(n) == nil && f.server.InodeNotifyStoreCache(n.id, 0, content.Bytes).Ok() {
			f.countRead(file, n.size)
		}
		return none, nil
	})
	return err
}
