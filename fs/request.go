package fs

import (
	"context"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/fs/internal/caller"
	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/layout"
)

// request is who asks.
type request struct {
	fuse.Caller
	unique uint64 // the kernel's number for it
	cancel <-chan struct{}
	// reading is the inode number of the file, if the request is a read.
	reading uint64
	// ahead is the file, if the request is surely the kernel's read-ahead.
	ahead *openFile
	// shows is what its answer tells of a path.
	shows layout.Shown
	// leave ends the context of the request's work.
	leave context.CancelFunc
}

func newRequest(cancel <-chan struct{}, header *fuse.InHeader) request {
	return request{Caller: header.Caller, unique: header.Unique, cancel: cancel}
}

func (r request) showing(shown layout.Shown) request {
	r.shows = shown
	return r
}

// await returns what work returns, or errInterrupted if the watchdog has let the caller go
// meanwhile. That ends the work's context; a pass goes on for a moment, so that a retry finds it.
func await[T any](f *fileSystem, req request, work func(context.Context) (T, error)) (value T, err error) {
	var none T
	if caller.Thread(req.Pid).IsOurs() {
		return none, errOwnMount
	}
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	req.leave = leave
	f.watchdog.watch(req)
	defer func() {
		if !f.watchdog.reclaim(req) {
			value, err = none, errInterrupted
		}
	}()
	defer parallel.Recover(&err)
	return work(ctx)
}

// wantsOut trusts the caller's signals over the kernel's interrupt, which is sent
// for any signal, only once, and never for a read that fills the page cache.
func (r request) wantsOut(searchDescriptors bool) bool {
	thread := caller.Thread(r.Pid)
	switch thread.Mood() {
	case caller.Dying:
		return true
	case caller.Asked:
		// A page fault cannot return EINTR: it would kill the program with SIGBUS.
		return r.reading == 0 || !thread.Maps(r.reading)
	case caller.Waiting:
		// RELEASE waits for read-ahead, so nothing tells of a close. A mistake here does no harm:
		// if read-ahead fails, the kernel asks again for the pages that someone wants.
		if searchDescriptors && r.ahead != nil && thread.HasClosed(r.ahead.node.path) && !thread.Maps(r.reading) {
			r.ahead.refused.Store(true)
			return true
		}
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
		return nil, fault.New(layout.ErrDenied, "cannot tell the groups of user %d: %w", req.Uid, err)
	}
	return &layout.User{UID: req.Uid, Groups: groups}, nil
}

// permit does not judge a path for a guest who has left: that would take up the pass that was stopped.
func (f *fileSystem) permit(ctx context.Context, path string, guest *layout.User, shown layout.Shown) error {
	if guest == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f.tree.Permit(ctx, path, *guest, shown)
}

// ask is await for work on a path that the caller must be permitted to see. A
// refusal comes before the work's own error, which would tell what is there.
func ask[T any](f *fileSystem, req request, path string, work func(context.Context) (T, error)) (T, *layout.User, error) {
	var none T
	guest, err := f.guest(req)
	if err != nil {
		return none, nil, err
	}
	value, err := await(f, req, func(ctx context.Context) (T, error) {
		value, err := work(layout.AskedBy(ctx, req.Uid))
		if refusal := f.permit(ctx, path, guest, req.shows); refusal != nil {
			return none, refusal
		}
		return value, err
	})
	return value, guest, err
}
