package fs

import (
	"sync"
	"time"

	"runfs/fs/internal/caller"
)

const (
	// From about this size on, a call's round trip to the daemon costs less than the page cache does.
	largeCallBytes = 256 << 10
	// An open that was served less, in fewer requests, tells nothing of its program.
	tellingBytes, tellingRequests = 4 << 20, 256

	// A close by exec must be answered before the kernel shows the program's counts.
	countPatience = 100 * time.Millisecond

	mostPrograms = 1024
)

// habits remembers whether programs read their last large file in large calls.
type habits struct {
	mu    sync.Mutex
	large map[caller.Program]bool
}

func (h *habits) readsLarge(program caller.Program) (large, known bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	large, known = h.large[program]
	return large, known
}

// opener is a program as it was when it opened a file.
type opener struct {
	program caller.Program
	process string
	before  caller.Reads
}

// newOpener returns nil for a caller who cannot be seen.
func newOpener(req request) *opener {
	thread := caller.Thread(req.Pid)
	program, named := thread.Program(req.Uid)
	before, counted := thread.Reads()
	if !named || !counted {
		return nil
	}
	return &opener{program, thread.Process(), before}
}

// learn is for the close of a file. The page cache hides the calls from us, so it goes by the kernel's
// count of them. A program that maps the file has read less than it was served, and one that reads other files more.
func (h *habits) learn(file *openFile, closer caller.Thread) {
	served := file.servedBytes.Load()
	if file.opener == nil || served < tellingBytes && file.requests.Load() < tellingRequests {
		return
	}
	if closer.Process() != file.opener.process { // a child closes what it has inherited
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if now, counted := closer.Reads(); counted {
			bytes, calls := now.Bytes-file.opener.before.Bytes, now.Calls-file.opener.before.Calls
			h.note(file.opener.program, bytes >= served/4 && bytes <= 2*served && bytes >= calls*largeCallBytes)
		}
	}()
	select {
	case <-done:
	case <-time.After(countPatience):
	}
}

func (h *habits) note(program caller.Program, large bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.large == nil || len(h.large) == mostPrograms {
		h.large = map[caller.Program]bool{}
	}
	h.large[program] = large
}
