package store

import (
	"os"
	"path/filepath"
	"strings"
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
	var gone bool
	p.unlocked(func() { gone = isDeleted(d.fd) })
	p.putBack(d)
	return d.users > 0 || !gone && !p.closed
}

// isDeleted knows that NFS and FUSE hide a deleted file under a new name while it is open.
func isDeleted(fd int) bool {
	var st unix.Stat_t
	path, err := os.Readlink(procPath(fd))
	name := filepath.Base(path)
	return err != nil || fstat(fd, &st) != nil || st.Nlink == 0 || strings.HasPrefix(name, ".nfs") || strings.HasPrefix(name, ".fuse_hidden")
}
