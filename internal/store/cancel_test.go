package store

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

// readUnder starts a read of the second block, and returns its outcome and a way to leave.
func readUnder(t *testing.T, f File) (outcome <-chan error, leave func()) {
	ctx, leave := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		_, err := f.ReadAtContext(ctx, make([]byte, 10), minBlockSize)
		done <- err
	}()
	return done, leave
}

func TestTheLastReaderToLeaveCancelsARequest(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		data := []byte(strings.Repeat("abc", minBlockSize))
		s.put("f", data)
		f := open(t, locate(t, remoteStore(t, Options{}), source("f")))
		arrived, hungUp := make(chan bool, maxAttempts), make(chan bool, maxAttempts)
		s.handle(func(_ http.ResponseWriter, r *http.Request) {
			arrived <- true
			<-r.Context().Done()
			hungUp <- true
		})
		first, leaveFirst := readUnder(t, f)
		second, leaveSecond := readUnder(t, f)
		<-arrived
		for remote, readers := f.(*remoteFile), 0; readers < 2; time.Sleep(time.Millisecond) {
			remote.mu.Lock()
			readers = remote.pending[blockKey{remote.id, minBlockSize, 1}].readers
			remote.mu.Unlock()
		}
		leaveFirst()
		wantEqual(t, errors.Is(<-first, context.Canceled), true)
		select {
		case <-hungUp:
			t.Fatal("the request was cancelled under its other reader")
		case <-time.After(50 * time.Millisecond):
		}
		leaveSecond()
		wantEqual(t, errors.Is(<-second, context.Canceled), true)
		select {
		case <-hungUp:
		case <-time.After(10 * time.Second):
			t.Fatal("the request goes on")
		}
		s.handle(s.serve)
		wantBytes(t, f, data, minBlockSize, 10) // the cancellation is not remembered as a failure
	})
}

func TestAReaderWhoLeavesEndsTheRetries(t *testing.T) {
	s, store := newServer(t), newStore(t, Options{})
	s.put("f", make([]byte, 2*minBlockSize))
	f := open(t, locate(t, store, s.URL+"/bucket/f"))
	refused := make(chan bool, 100)
	s.handle(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusServiceUnavailable, "SlowDown")
		refused <- true
	})
	outcome, leave := readUnder(t, f)
	<-refused
	leave()
	<-outcome
	before := store.Stats().RemoteRequests
	time.Sleep(8 * firstPause) // the longest that the first two pauses take
	wantEqual(t, store.Stats().RemoteRequests, before)
}
