package web

import (
	"bytes"
	"net/http"
)

// lockOffer is what package webdav puts in every supportedlock, with no way to turn it off.
const lockOffer = `<D:lockentry xmlns:D="DAV:"><D:lockscope><D:exclusive/></D:lockscope><D:locktype><D:write/></D:locktype></D:lockentry>`

// withoutLocks takes lockOffer out of a PROPFIND's answer, which it passes on one whole response at a time.
type withoutLocks struct {
	http.ResponseWriter
	pending []byte
}

func (w *withoutLocks) Write(p []byte) (int, error) {
	if w.pending = append(w.pending, p...); !bytes.HasSuffix(w.pending, []byte("</D:response>")) {
		return len(p), nil
	}
	return len(p), w.flush()
}

func (w *withoutLocks) flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.ResponseWriter.Write(bytes.ReplaceAll(w.pending, []byte(lockOffer), nil))
	w.pending = w.pending[:0]
	return err
}
