package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/bits"
	"net/http"
	"path"
	"strings"
	"time"

	"runfs/internal/readahead"
	"runfs/internal/store"
	"runfs/layout"
)

const (
	mostRanges = 64

	plainText = "text/plain; charset=utf-8"
)

// mediaTypes is all that a browser may show of data. None of them can hold a script.
var mediaTypes = map[string]string{
	".txt": plainText, ".log": plainText, ".csv": "text/csv; charset=utf-8", ".json": jsonType,
	".png": "image/png", ".tif": "image/tiff",
}

func mediaTypeOf(node *layout.Node) string {
	if path.Base(node.Path()) == "@help" {
		return plainText
	}
	return cmp.Or(mediaTypes[path.Ext(node.Path())], "application/octet-stream")
}

// etag is never the same for other bytes. It is empty for a file that changes at any time.
func (s *Server) etag(node *layout.Node) string {
	if node.Volatile() {
		return ""
	}
	digest := sha256.Sum256(fmt.Appendln(nil, s.instance, node.Version(), node.Size(), node.Path()))
	return fmt.Sprintf(`"%x"`, digest[:16])
}

// pieceSize is a power of two. Large pieces are faster, as long as few clients hold one.
func (s *Server) pieceSize() int64 {
	return min(readahead.BlockSize, s.tree.Budget().Replies>>bits.Len64(uint64(s.inFlight.Load()-1)))
}

func contentOf(ctx context.Context, node *layout.Node) *io.SectionReader {
	return node.Reader(ctx)
}

func (s *Server) serveFile(w *response, r *request, node *layout.Node) error {
	// RFC 9110 has a unit that is not known ignored, where ServeContent would refuse it.
	if unit, ranges, _ := strings.Cut(r.Header.Get("Range"), "="); strings.EqualFold(unit, "bytes") {
		r.Header.Set("Range", "bytes="+ranges)
	} else {
		r.Header.Del("Range")
	}
	if strings.Count(r.Header.Get("Range"), ",") >= mostRanges {
		return fmt.Errorf("%w: a request may have %d", errManyRanges, mostRanges)
	}
	w.Header().Set("Content-Type", mediaTypeOf(node))
	if etag := s.etag(node); etag != "" {
		w.Header().Set("ETag", etag)
	} else {
		w.Header().Set("Cache-Control", "no-store")
	}
	defer store.Hold()()
	body := &fileBody{response: w, content: contentOf(r.Context(), node), server: s}
	// There is no Last-Modified, so no date is a condition: bytes change within a second, and
	// when a run gains or loses a file that is older than its others.
	http.ServeContent(body, r.Request, "", time.Time{}, body.content)
	return body.err
}

// fileBody takes over the copying from http.ServeContent, which would neither read ahead nor report a failure.
type fileBody struct {
	*response
	content *io.SectionReader
	server  *Server
	err     error
}

func (b *fileBody) ReadFrom(source io.Reader) (written int64, err error) {
	if oneRange, ok := source.(*io.LimitedReader); ok && oneRange.R == b.content {
		start, _ := b.content.Seek(0, io.SeekCurrent)
		written, b.err = b.sendRange(start, start+oneRange.N)
	} else {
		written, b.err = io.Copy(b.response, source)
	}
	return written, b.err
}

// sendRange reads ahead no further than the range's end.
func (b *fileBody) sendRange(start, end int64) (int64, error) {
	stream := b.server.ahead.NewStream(b.content, end)
	defer stream.Release()
	for off := start; off < end; {
		piece := b.server.pieceSize()
		read := stream.Start(off, piece-off%piece)
		if err := b.sendPiece(read); err != nil {
			return off - start, err
		}
		off += read.Len()
	}
	return end - start, nil
}

func (b *fileBody) sendPiece(read *readahead.Read) error {
	defer read.Release()
	if err := read.Wait(); err != nil {
		return err
	}
	for _, bytes := range read.Bytes() {
		if _, err := b.Write(bytes); err != nil {
			return err
		}
	}
	return nil
}
