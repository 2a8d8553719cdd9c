package web

import (
	"errors"
	"net/http"

	"runfs/internal/names"
	"runfs/layout"
)

var (
	errNoToken    = errors.New("the token is missing or wrong")
	errReadOnly   = errors.New("the tree is read-only")
	errBusy       = errors.New("the server is busy")
	errManyRanges = errors.New("too many ranges")
	errClientGone = errors.New("the client has left, or does not read")
)

// statuses has each kind of error, and the header that its status calls for.
var statuses = []struct {
	kind          error
	status        int
	header, value string
}{
	{errNoToken, http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="runfs", charset="UTF-8"`},
	{errReadOnly, http.StatusMethodNotAllowed, "Allow", allowedMethods},
	{errBusy, http.StatusServiceUnavailable, "Retry-After", "1"},
	{layout.ErrChanged, http.StatusServiceUnavailable, "Retry-After", "1"},
	{kind: errManyRanges, status: http.StatusRequestedRangeNotSatisfiable},
	{kind: layout.ErrDenied, status: http.StatusForbidden},
	{kind: layout.ErrNotFound, status: http.StatusNotFound},
	{kind: layout.ErrNotFolder, status: http.StatusNotFound},
	{kind: layout.ErrLoop, status: http.StatusLoopDetected},
	{kind: layout.ErrInvalid, status: http.StatusBadRequest},
	{kind: layout.ErrUnsupported, status: http.StatusNotImplemented},
	{kind: layout.ErrRange, status: http.StatusUnprocessableEntity},
	{kind: layout.ErrNotConstant, status: http.StatusUnprocessableEntity},
	{kind: layout.ErrNoData, status: http.StatusUnprocessableEntity},
	{kind: layout.ErrTooLarge, status: http.StatusUnprocessableEntity},
}

// setStatus starts the response anew, with the status for an error.
func setStatus(w *response, err error) {
	w.reset(http.StatusInternalServerError)
	for _, row := range statuses {
		if errors.Is(err, row.kind) {
			w.WriteHeader(row.status)
			if row.header != "" {
				w.Header().Set(row.header, row.value)
			}
			return
		}
	}
}

func isAbsence(err error) bool {
	return errors.Is(err, layout.ErrNotFound) || errors.Is(err, layout.ErrNotFolder)
}

// refuse answers a request that was not let in. It logs nothing, since the URL may hold a
// token, and closes the connection, so that strangers cannot sit on them all.
func (s *Server) refuse(w *response, r *request, err error) {
	s.refusals.Add(1)
	setStatus(w, err)
	w.Header().Set("Connection", "close")
	sendCause(w, r, err)
}

// fail answers with an error's status and cause. Once the body has begun, it can only break the connection.
func (s *Server) fail(w *response, r *request, err error) {
	if r.Context().Err() != nil || errors.Is(err, errClientGone) {
		panic(http.ErrAbortHandler)
	}
	// Zarr and Finder probe for absent names all the time.
	if !isAbsence(err) {
		s.failures.Add(1)
		s.tree.Report(r.path, err)
	}
	if w.begun {
		panic(http.ErrAbortHandler)
	}
	setStatus(w, err)
	if r.accepts(htmlType) {
		_ = s.serveViewer(w, r, err)
	} else {
		sendCause(w, r, err)
	}
}

func sendCause(w *response, r *request, err error) {
	if r.accepts(jsonType) {
		_ = w.send(jsonType, append(encode(map[string]string{"error": err.Error()}), '\n'))
	} else {
		_ = w.send(plainText, []byte(names.Printable(err.Error())+"\n"))
	}
}
