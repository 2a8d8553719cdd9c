package store

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"runfs/internal/fault"
)

// busyUntil refuses all requests until that much time has passed on the store's clock.
func busyUntil(s *server, store *Store, end time.Duration, busy http.HandlerFunc) *fakeClock {
	clock := &fakeClock{}
	store.network.clock = clock
	s.put("f", []byte("data"))
	s.take()
	s.handle(func(w http.ResponseWriter, r *http.Request) {
		if clock.elapsed() < end {
			busy(w, r)
		} else {
			s.serve(w, r)
		}
	})
	return clock
}

func TestBusyServerIsWaitedFor(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
			busy := func(w http.ResponseWriter, _ *http.Request) { refuse(w, status, "SlowDown") }
			store := remoteStore(t, Options{})
			busyUntil(s, store, 30*time.Second, busy)
			wantEqual(t, content(t, locate(t, store, source("f"))), "data")

			clock := busyUntil(s, store, time.Hour, busy)
			_, err := locate(t, store, source("f")).Open()
			wantError(t, err, nil, http.StatusText(status))
			if requests := len(s.take()); clock.elapsed() > 45*time.Second || requests > 25 {
				t.Errorf("gave up after %v and %d requests", clock.elapsed(), requests)
			}
		}
	})
}

func TestRetryAfter(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		for value, c := range map[string]struct {
			wait    time.Duration
			refusal string
		}{
			"7":                             {wait: 7 * time.Second},
			"60":                            {wait: time.Minute},
			"Wed, 01 Jan 2020 00:00:09 GMT": {wait: 9 * time.Second},
			"3600":                          {refusal: "asks to wait for 1h0m0s"},
			"Tue, 01 Jan 2019 00:00:00 GMT": {},
			"soon":                          {},
		} {
			store := remoteStore(t, Options{})
			clock := busyUntil(s, store, 1, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Date", "Wed, 01 Jan 2020 00:00:00 GMT")
				w.Header().Set("Retry-After", value)
				refuse(w, http.StatusTooManyRequests, "SlowDown")
			})
			if _, err := locate(t, store, source("f")).Open(); c.refusal != "" {
				wantError(t, err, nil, c.refusal)
			} else {
				check(t, err)
			}
			wantEqual(t, clock.elapsed().Truncate(time.Second), c.wait)
		}
	})
}

func TestS3ErrorsAreRetriedByTheirNames(t *testing.T) {
	s, store := newServer(t), remoteStore(t, Options{})
	for code, status := range map[string]int{"RequestTimeout": 400, "ThrottlingException": 400, "RequestThrottled": 403} {
		store := remoteStore(t, Options{})
		busyUntil(s, store, 1, func(w http.ResponseWriter, _ *http.Request) { refuse(w, status, code) })
		wantEqual(t, content(t, locate(t, store, "s3://bucket/f")), "data")
	}

	busyUntil(s, store, 1, func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusBadRequest, "InvalidArgument") })
	_, err := locate(t, store, "s3://bucket/f").Open()
	wantError(t, err, nil, "InvalidArgument")
}

func TestRefusalsThatAreNotAboutCredentials(t *testing.T) {
	s := newServer(t)
	for code, cause := range map[string]string{"InvalidObjectState": "archived", "RequestTimeTooSkewed": "clock"} {
		store := remoteStore(t, Options{})
		busyUntil(s, store, time.Hour, func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusForbidden, code) })
		_, err := locate(t, store, "s3://bucket/f").Stat()
		wantError(t, err, nil, cause)
		if errors.Is(err, fault.ErrDenied) || strings.Contains(err.Error(), "credentials") {
			t.Errorf("%s is blamed on access: %v", code, err)
		}
	}
}
