package store

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

var holds atomic.Int64

// Hold keeps idle descriptors open until release is called, once. It is for the life of a reader,
// which may pause for long: only a descriptor follows a file that is moved to another folder.
// Those of deleted files are still closed, and so are the oldest when the pool is full.
func Hold() (release func()) {
	holds.Add(1)
	return func() { holds.Add(-1) }
}

// renew makes an idle descriptor the newest, unless nothing holds it. Callers hold p.mu.
func (p *pool) renew(d *descriptor) bool {
	if holds.Load() == 0 {
		return false
	}
	d.leaveRing()
	d.users++
	var st unix.Stat_t
	var err error
	p.unlocked(func() { err = fstat(d.fd, &st) })
	p.putBack(d)
	return d.users > 0 || err == nil && st.Nlink > 0 && !p.closed
}
