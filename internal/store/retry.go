package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"runfs/internal/parallel"
)

const (
	// maxAttempts is for faults of the connection, so that a wrong address soon shows.
	maxAttempts = 4
	// busyPatience is for a server that answers, but asks to try again.
	busyPatience  = 35 * time.Second
	maxRetryAfter = time.Minute

	firstPause, longestPause = 100 * time.Millisecond, 4 * time.Second
)

// transient marks a failure that another attempt may not meet.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// do calls try until it succeeds, fails for good, has had its attempts or its time, or ctx ends.
func (n *network) do(ctx context.Context, try func(attempt) error) error {
	defer parallel.CallStorage(ctx).Return()
	start, faults := n.clock.Now(), 0
	for count, pause := 1, firstPause; ; count, pause = count+1, min(4*pause, longestPause) {
		err := n.tryOnce(ctx, try)
		if !as[transient](err) {
			return err
		}
		wait := pause/2 + rand.N(pause)
		switch reply, answered := errors.AsType[*statusError](err); {
		case !answered:
			if faults++; faults == maxAttempts {
				return fmt.Errorf("%w (tried %d times)", err, count)
			}
		case n.clock.Now().Sub(start) >= busyPatience:
			return fmt.Errorf("%w (tried %d times in %v)", err, count, n.clock.Now().Sub(start).Round(time.Second))
		default:
			asked := retryAfter(reply.header, n.clock.Now())
			if asked > maxRetryAfter {
				return fmt.Errorf("%w, and asks to wait for %v", err, asked.Round(time.Second))
			}
			wait = max(wait, asked)
		}
		select {
		case <-n.clock.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

// retryAfter is the pause that a reply asks for, in seconds or as a date by the server's clock.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return until.Sub(now)
}

// classified returns e, marked as transient if it is.
func (e *statusError) classified() error {
	switch e.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return transient{e}
	}
	if e.asksToRetry() {
		return transient{e}
	}
	return e
}

// asksToRetry goes by S3's name for the error, since its status may be 400 or 403.
func (e *statusError) asksToRetry() bool {
	_, timedOut := retry.DefaultRetryableErrorCodes[e.code]
	_, throttled := retry.DefaultThrottleErrorCodes[e.code]
	return timedOut || throttled
}

// clock lets tests skip the pauses.
type clock interface {
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

type realClock struct{}

func (realClock) Now() time.Time                         { return time.Now() }
func (realClock) After(d time.Duration) <-chan time.Time { return time.After(d) }
