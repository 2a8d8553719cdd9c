package store

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	descriptorIdleTime = 10 * time.Second
	maxDescriptors     = 4096
)

// descriptorBudget is a quarter of the limit: a slot holds two descriptors while
// it opens a file, and the rest of the process needs some too.
func descriptorBudget() int {
	limit := unix.Rlimit{Cur: 256}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // on failure, the low guess stands
	return int(max(2, min(limit.Cur/4, maxDescriptors)))
}

// pool bounds the open descriptors. All readers of a file share one, so a stalled
// file takes one slot however many wait for it. No system call runs under mu.
type pool struct {
	slots    int
	idleTime time.Duration

	tableGrown sync.Once

	mu       sync.Mutex
	freed    sync.Cond // a slot has become free or idle
	taken    int
	byKey    map[descriptorKey]*descriptor
	borrowed map[string]chan struct{}
	idle     descriptor // heads a ring of the descriptors without users, oldest first
	sweeping bool
	closed   bool
}

// descriptorKey has the location too, as that decides what may be opened.
type descriptorKey struct {
	location local
	inode    inode
}

type descriptor struct {
	key     descriptorKey
	fd      int
	born    int64
	opening chan struct{} // nil once it is open

	users      int
	idleSince  time.Time
	prev, next *descriptor
}

func newPool(slots int, idleTime time.Duration) *pool {
	p := &pool{slots: slots, idleTime: idleTime, byKey: map[descriptorKey]*descriptor{}, borrowed: map[string]chan struct{}{}}
	p.freed.L = &p.mu
	p.idle.prev, p.idle.next = &p.idle, &p.idle
	return p
}

// acquire returns the file's descriptor, which stays open until release.
func (p *pool) acquire(key descriptorKey) (*descriptor, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		d := p.byKey[key]
		switch {
		case d == nil:
			return p.open(key)
		case d.opening != nil:
			p.await(d.opening)
			continue
		case d.users == 0:
			d.leaveRing()
		}
		d.users++
		return d, nil
	}
}

func (p *pool) release(d *descriptor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.putBack(d)
	if p.closed {
		p.closeIdle(0)
	} else {
		p.scheduleSweep()
	}
}

// borrow takes a slot for a short job on path, such as a listing. Jobs on one
// path take turns, so that a stalled folder also holds only one slot.
func (p *pool) borrow(path string) (giveBack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.borrowed[path] != nil {
		p.await(p.borrowed[path])
	}
	done := make(chan struct{})
	p.borrowed[path] = done
	p.takeSlot()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.borrowed, path)
		close(done)
		p.freeSlot()
	}
}

func (p *pool) inUse() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken
}

// close closes the idle descriptors now, and the others when they are released.
func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.closeIdle(0)
}

// The methods below are called with mu held, and let go of it while they block.

func (p *pool) unlocked(block func()) {
	p.mu.Unlock()
	defer p.mu.Lock()
	block()
}

func (p *pool) await(done chan struct{}) { p.unlocked(func() { <-done }) }

func (p *pool) open(key descriptorKey) (*descriptor, error) {
	d := &descriptor{key: key, users: 1, opening: make(chan struct{})}
	p.byKey[key] = d
	p.takeSlot()
	var err error
	p.unlocked(func() {
		if d.fd, err = key.location.reopen(key.inode); err == nil {
			d.born = birthTime(d.fd)
		}
	})
	close(d.opening)
	d.opening = nil
	if err != nil {
		delete(p.byKey, key)
		p.freeSlot()
		return nil, err
	}
	return d, nil
}

func (p *pool) putBack(d *descriptor) {
	if d.users--; d.users == 0 {
		d.idleSince, d.prev, d.next = time.Now(), p.idle.prev, &p.idle
		d.prev.next, d.next.prev = d, d
		p.freed.Signal()
	}
}

func (p *pool) takeSlot() {
	for p.taken == p.slots {
		if oldest := p.idle.next; oldest != &p.idle {
			p.evict(oldest)
			return
		}
		p.freed.Wait()
	}
	p.taken++
}

func (p *pool) freeSlot() {
	p.taken--
	p.freed.Signal()
}

// evict closes an idle descriptor, and leaves its slot to the caller.
func (p *pool) evict(d *descriptor) {
	d.leaveRing()
	delete(p.byKey, d.key)
	p.unlocked(func() { closeDescriptor(d.fd) })
}

func (p *pool) closeIdle(age time.Duration) {
	for p.idle.next != &p.idle && time.Since(p.idle.next.idleSince) >= age {
		if d := p.idle.next; p.closed || !p.renew(d) {
			p.evict(d)
			p.freeSlot()
		}
	}
}

// scheduleSweep sees to it that idle descriptors are closed, which frees deleted files.
func (p *pool) scheduleSweep() {
	if p.sweeping || p.idle.next == &p.idle {
		return
	}
	p.sweeping = true
	time.AfterFunc(p.idleTime/2, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sweeping = false
		p.closeIdle(p.idleTime)
		p.scheduleSweep()
	})
}

func (d *descriptor) leaveRing() {
	d.prev.next, d.next.prev = d.next, d.prev
	d.prev, d.next = nil, nil
}

// birthTime is 0 where the kernel or the file system does not keep one.
func birthTime(fd int) int64 {
	var st unix.Statx_t
	err := uninterrupted(func() error { return unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &st) })
	if err != nil || st.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return st.Btime.Sec*int64(time.Second) + int64(st.Btime.Nsec)
}
