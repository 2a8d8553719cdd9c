package web

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// commonHeaders let no data run as code, and no other site embed it or learn the prefix.
var commonHeaders = map[string]string{
	"Cache-Control": "private, no-cache",
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; style-src 'self'; " +
		"form-action 'none'; base-uri 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

// response holds the status back until the first byte of the body, so that a failure before then can replace it.
type response struct {
	http.ResponseWriter
	status int
	begun  bool
	idle   time.Duration
	sent   *atomic.Int64
}

func newResponse(writer http.ResponseWriter, idle time.Duration, sent *atomic.Int64) *response {
	w := &response{ResponseWriter: writer, idle: idle, sent: sent}
	w.reset(http.StatusOK)
	return w
}

// reset forgets all that was set.
func (w *response) reset(status int) {
	w.status = status
	clear(w.Header())
	for name, value := range commonHeaders {
		w.Header().Set(name, value)
	}
}

func (w *response) WriteHeader(status int) {
	if !w.begun {
		w.status = status
	}
}

// begin sends the status if that is still to do, and gives the client its time to take what follows.
func (w *response) begin() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.idle))
	if !w.begun {
		w.begun = true
		w.ResponseWriter.WriteHeader(w.status)
	}
}

func (w *response) Write(p []byte) (int, error) {
	w.begin()
	n, err := w.ResponseWriter.Write(p)
	w.sent.Add(int64(n))
	if err != nil {
		return n, errClientGone
	}
	return n, nil
}

// send writes a whole body.
func (w *response) send(contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, err := w.Write(body)
	return err
}

// redirect keeps the link relative, which http.Redirect would not.
func (w *response) redirect(link string) {
	w.Header().Set("Location", link)
	w.WriteHeader(http.StatusSeeOther)
}
