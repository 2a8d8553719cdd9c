// Package fs serves a layout.Tree through FUSE.
//
// The serving process cannot use its own mount: such requests fail with ELOOP,
// since they could wait for themselves.
package fs

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"runfs/fs/internal/device"
	"runfs/internal/parallel"
	"runfs/layout"
)

var (
	// ErrUnavailable means that this user cannot mount with FUSE on this machine.
	ErrUnavailable = device.ErrUnavailable
	// ErrBusy means that a process is using the mount.
	ErrBusy = device.ErrBusy
)

const (
	// For small calls through the page cache, requests are as large as the kernel's read-ahead. That is
	// left at 128 KiB: beside our own, more gains little, and each fault in a memory map would decode more.
	// The largest are a little less than a pipe holds.
	maxRequest = pipeBytes / 16 * 15

	// Each reader of a stalled file holds two or three of the kernel's slots for
	// background requests. With the default of 12, a few would stall everyone. Each
	// slot in use holds a thread of ours, and Go allows 10,000.
	backgroundSlots = 4096
)

// Options are a mount's settings.
type Options struct {
	// Timeout is how long the kernel may trust what it was told. It adds to the tree's Refresh.
	Timeout time.Duration
	// AllowOther lets other users read what Tree.Permit allows. The tree must be Shared.
	AllowOther bool
	// DirectIO bypasses the page cache for every file, and PageCache for none. With
	// neither, large arrays bypass it for programs that make large calls, if the kernel can then still map them.
	DirectIO, PageCache bool
	// Log may be nil.
	Log *slog.Logger

	pruning   pruning
	oldKernel bool // for tests: act as before Linux 6.6
}

// Server is a live mount.
type Server struct {
	path  string
	mount device.Mount
	done  chan struct{}
}

// Mount serves the tree at a path from PrepareMountpoint. The mount is ready when it returns.
func Mount(t *layout.Tree, mountpoint string, opts Options) (*Server, error) {
	return serve(layoutTree{t}, mountpoint, opts)
}

func serve(t tree, path string, opts Options) (*Server, error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	options := []string{fmt.Sprintf("max_read=%d", maxRequest)}
	if opts.AllowOther {
		options = append(options, "allow_other")
	}
	fd, err := device.Attach(path, options)
	if err != nil {
		return nil, fmt.Errorf("cannot mount on %s: %w", path, err)
	}
	s := &Server{path: path, done: make(chan struct{})}
	if err := s.start(newFileSystem(t, opts, fd)); err != nil {
		_ = device.Detach(path, true)
		return nil, fmt.Errorf("cannot mount on %s: %w", path, err)
	}
	return s, nil
}

func (s *Server) start(f *fileSystem) (err error) {
	if s.mount, err = device.At(s.path); err != nil {
		unix.Close(f.device)
		return err
	}
	server, err := fuse.NewServer(f, fmt.Sprintf("/dev/fd/%d", f.device), fuseOptions(f.opts))
	if err != nil {
		return err
	}
	// Serve waits for every handler, so with one that is stalled only the watchdog sees the end.
	end := sync.OnceFunc(func() { close(s.done) })
	if err := f.watchdog.start(f.device, end); err != nil {
		return err
	}
	go f.tidy(server, s.done)
	go func() {
		defer end()
		defer f.watchdog.stop()
		server.Serve()
	}()
	return nil
}

func fuseOptions(opts Options) *fuse.MountOptions {
	options := &fuse.MountOptions{
		Name:          "runfs",
		MaxWrite:      maxRequest,
		MaxBackground: backgroundSlots,
		Logger:        slog.NewLogLogger(opts.Log.Handler(), slog.LevelDebug),
		PanicHandler: func(cause any) fuse.Status {
			opts.Log.Error("request failed", "cause", parallel.PanicError(cause))
			return fuse.EIO
		},
		// Even its adaptive mode looks up the first names of every listing, and some sizes are costly.
		DisableReadDirPlus: true,
		// A node's bytes never change, so the kernel need not check before it reads.
		ExplicitDataCacheControl: true,
		EnableSymlinkCaching:     !opts.AllowOther,
		DisabledCapabilities:     fuse.CAP_PASSTHROUGH,
	}
	if !opts.oldKernel {
		options.ExtraCapabilities = fuse.CAP_DIRECT_IO_ALLOW_MMAP
	}
	return options
}

// Done is closed once the mount is gone and its last user has left.
func (s *Server) Done() <-chan struct{} { return s.done }

// Unmount takes the mount away even if it is busy. Its users are served until the process exits.
func (s *Server) Unmount() error {
	// After a lazy unmount, what is at the path may be someone else's. Once the
	// connection has ended, that mount may even have this one's device number.
	select {
	case <-s.done:
		return nil
	default:
	}
	if top, err := device.At(s.path); err != nil || top != s.mount {
		return err
	}
	if err := device.Detach(s.path, true); err != nil && !errors.Is(err, unix.EINVAL) {
		return fmt.Errorf("cannot unmount %s: %w", s.path, err)
	}
	return nil
}
