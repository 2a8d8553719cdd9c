package fs

import (
	"fmt"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/fs/internal/caller"
	"runfs/fs/internal/device"
	"runfs/layout"
)

const (
	// patience is how long work goes on whatever signals its caller gets.
	patience = 500 * time.Millisecond
	// After that, the caller is looked at this often.
	watchInterval = 100 * time.Millisecond
)

// request is who asks. It is a copy, as work may outlive go-fuse's buffers.
type request struct {
	fuse.Caller
	cancel <-chan struct{}
	// reading is the inode number of the file, if the request is a read.
	reading uint64
}

func newRequest(cancel <-chan struct{}, header *fuse.InHeader) request {
	return request{Caller: header.Caller, cancel: cancel}
}

// await returns what work returns, or errInterrupted if it takes long and the caller
// wants out. The work then goes on, so that a retry finds its result in the tree's
// cache. It must not touch go-fuse's buffers, which are reused after the reply.
func await[T any](f *fileSystem, req request, work func() (T, error)) (T, error) {
	var none T
	if caller.Thread(req.Pid).IsOurs() {
		return none, errOwnMount
	}
	var result struct {
		value T
		err   error
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				result.err = panicError(f.opts.Log, cause)
			}
		}()
		result.value, result.err = work()
	}()
	if !f.waitFor(done, req) {
		return none, errInterrupted
	}
	return result.value, result.err
}

func (f *fileSystem) waitFor(done <-chan struct{}, req request) bool {
	if closedWithin(done, patience) {
		return true
	}
	f.slow.Add(1)
	defer f.slow.Add(-1)
	for !req.wantsOut() && !device.Closed(f.device) {
		if closedWithin(done, watchInterval) {
			return true
		}
	}
	return false
}

func closedWithin(done <-chan struct{}, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}

// wantsOut trusts the caller's signals over the kernel's interrupt, which is sent
// for any signal, only once, and never for a read that fills the page cache.
func (r request) wantsOut() bool {
	thread := caller.Thread(r.Pid)
	switch thread.Mood() {
	case caller.Dying:
		return true
	case caller.Asked:
		// A page fault cannot return EINTR: it would kill the program with SIGBUS.
		return r.reading == 0 || !thread.Maps(r.reading)
	case caller.Unknown:
		select {
		case <-r.cancel:
			return true
		default:
		}
	}
	return false
}

// guest returns who the caller is, or nil for the mount's owner, who needs no permit.
func (f *fileSystem) guest(req request) (*layout.User, error) {
	if !f.opts.AllowOther || req.Uid == f.owner.Uid {
		return nil, nil
	}
	// A group can take rights away as well as give them, so all must be known.
	groups, err := caller.Thread(req.Pid).Groups(req.Uid, req.Gid)
	if err != nil {
		return nil, fmt.Errorf("cannot tell the groups of user %d (%v): %w", req.Uid, err, layout.ErrDenied)
	}
	return &layout.User{UID: req.Uid, Groups: groups}, nil
}

func (f *fileSystem) permit(path string, guest *layout.User) error {
	if guest == nil {
		return nil
	}
	return f.tree.Permit(path, *guest)
}

// ask is await for work on a path that the caller must be permitted to see. A
// refusal comes before the work's own error, which would tell what is there.
func ask[T any](f *fileSystem, req request, path string, work func() (T, error)) (T, *layout.User, error) {
	var none T
	guest, err := f.guest(req)
	if err != nil {
		return none, nil, err
	}
	value, err := await(f, req, func() (T, error) {
		value, err := work()
		if refusal := f.permit(path, guest); refusal != nil {
			return none, refusal
		}
		return value, err
	})
	return value, guest, err
}
