package fs

import (
	"encoding/binary"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"runfs/fs/internal/device"
)

const (
	// patience is how long work goes on whatever signals its caller gets.
	patience = 500 * time.Millisecond
	// After that, the caller is looked at this often.
	watchInterval = 100 * time.Millisecond
	// Each look reads /proc, so of many callers only some are looked at each time. Fewer have their
	// descriptors searched, which with hundreds of readers in one program would take all the cores.
	looksAtOnce, searchesAtOnce = 64, 4
)

// watchdog answers EINTR in place of a handler that is stalled, if its caller wants out.
// Handing the work to another goroutine instead would slow every small file by a quarter.
type watchdog struct {
	ended       func() // is called if the connection ends while handlers are stalled
	interrupted atomic.Int64
	examining   sync.Map // of the requests whose callers are being looked at

	mu        sync.Mutex
	device    int // a descriptor of its own, as go-fuse closes the other; -1 once stopped
	waiting   map[uint64]watched
	abandoned int // handlers still at work for a request that has been answered
	armed     bool
}

type watched struct {
	request
	since time.Time
}

func (w *watchdog) start(fd int, ended func()) (err error) {
	w.ended, w.waiting = ended, map[uint64]watched{}
	w.device, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	return err
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	unix.Close(w.device)
	w.device = -1
}

func (w *watchdog) watch(req request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting[req.unique] = watched{req, time.Now()}
	if !w.armed {
		w.armed = true
		time.AfterFunc(watchInterval, w.patrol)
	}
}

// reclaim ends the watch, and reports whether the request is still unanswered.
func (w *watchdog) reclaim(req request) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, unanswered := w.waiting[req.unique]
	delete(w.waiting, req.unique)
	if !unanswered {
		w.abandoned--
	}
	return unanswered
}

func (w *watchdog) overdue() []request {
	w.mu.Lock()
	defer w.mu.Unlock()
	var late []request
	for _, waiting := range w.waiting {
		if time.Since(waiting.since) > patience {
			late = append(late, waiting.request)
		}
	}
	return late
}

func (w *watchdog) slow() int64 { return int64(len(w.overdue())) }

// due draws those whose turn it is.
func (w *watchdog) due() []request {
	late := w.overdue()
	rand.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	return late[:min(len(late), looksAtOnce)]
}

func (w *watchdog) patrol() {
	searches := 0
	for _, req := range w.due() {
		if req.ahead != nil {
			searches++
		}
		search := searches <= searchesAtOnce
		// Looking at a caller can wait for its memory map, which must not hold up the others.
		if _, busy := w.examining.LoadOrStore(req.unique, true); !busy {
			go func() {
				defer w.examining.Delete(req.unique)
				if req.wantsOut(search) {
					w.interrupt(req)
				}
			}()
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.device >= 0 && device.Closed(w.device) {
		w.ended()
		return
	}
	if w.armed = len(w.waiting) > 0 || w.abandoned > 0; w.armed {
		time.AfterFunc(watchInterval, w.patrol)
	}
}

func (w *watchdog) interrupt(req request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, unanswered := w.waiting[req.unique]; !unanswered || w.device < 0 {
		return
	}
	header := fuse.OutHeader{Status: -int32(unix.EINTR), Unique: req.unique}
	header.Length = uint32(binary.Size(header))
	answer, err := binary.Append(nil, binary.NativeEndian, header)
	if err == nil {
		w.interrupted.Add(1) // before the caller can look
		_, err = unix.Write(w.device, answer)
	}
	if err == nil {
		delete(w.waiting, req.unique)
		w.abandoned++
		req.leave()
	}
}
