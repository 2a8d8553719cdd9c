// Package access tells whether another user could read a local path by themselves.
//
// It repeats the kernel's check of mode bits and POSIX ACLs. Where something else
// may decide, or the facts cannot be read, the answer is no.
package access

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"runfs/internal/fault"
)

const maxSymlinks = 40 // as in Linux

// User is who asks. Groups includes the primary group.
type User struct {
	UID    uint32
	Groups []uint32
}

type permission uint32

const (
	search permission = 1
	read   permission = 4
)

func (p permission) String() string {
	if p == search {
		return "search"
	}
	return "read"
}

// CanRead returns nil if user may search every folder on the way to path, through
// symlinks too, and read it; a folder must also be searchable. Otherwise it returns
// fault.ErrDenied with the reason.
func CanRead(user User, path string) error { return CanReadFrom(user, "", path) }

// CanReadFrom is CanRead for a user who has got into a folder, so that it and those above it count
// as searchable. reached is absolute and without symlinks, or empty.
func CanReadFrom(user User, reached, path string) error {
	end, err := user.walk(path, reached)
	if err == nil {
		err = user.may(read, end)
	}
	if err == nil && end.is(unix.S_IFDIR) {
		err = user.may(search, end)
	}
	return user.denial(path, err)
}

// CanReadOpened is CanRead for a file that was opened at path, which must still lead to it.
// Otherwise a name that has since been given to a public file would vouch for a private one.
func CanReadOpened(user User, path string, device, inode uint64) error {
	end, err := user.walk(path, "")
	if err == nil && (end.device != device || end.inode != inode) {
		err = errors.New("it is no longer the file that was opened")
	}
	if err == nil {
		err = user.may(read, end)
	}
	return user.denial(path, err)
}

// CanReach is like CanRead, but asks only for search permission, up to and including
// the folder at path.
func CanReach(user User, path string) error {
	end, err := user.walk(path, "")
	if err == nil {
		err = user.may(search, end)
	}
	return user.denial(path, err)
}

func (u User) denial(path string, reason error) error {
	if reason == nil {
		return nil
	}
	return fault.New(fault.ErrDenied, "user %d is denied %s: %v", u.UID, path, reason)
}

func (u User) inGroup(gid uint32) bool { return slices.Contains(u.Groups, gid) }

// node is a file at a path whose folders are not symlinks.
type node struct {
	path           string
	mode, uid, gid uint32
	device, inode  uint64
}

func (n node) is(kind uint32) bool { return n.mode&unix.S_IFMT == kind }

func lookUp(path string) (node, error) {
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Lstat(path, &st) }); err != nil {
		return node{}, fmt.Errorf("cannot examine %s: %w", path, err)
	}
	return node{path, st.Mode, st.Uid, st.Gid, st.Dev, st.Ino}, nil
}

// walk resolves path one name at a time, as the kernel would for u.
func (u User) walk(path, reached string) (node, error) {
	if !filepath.IsAbs(path) {
		return node{}, errors.New("the path is not absolute")
	}
	at, err := lookUp("/")
	names := strings.Split(path, "/")
	for links := 0; err == nil && len(names) > 0; {
		name := names[0]
		names = names[1:]
		if name == "" {
			continue
		}
		folder := at
		if at, err = u.enter(folder, name, reached); err != nil || !at.is(unix.S_IFLNK) {
			continue
		}
		if links++; links > maxSymlinks {
			return node{}, fault.ErrLoop
		}
		var target string
		at, target, err = follow(folder, at)
		names = append(strings.Split(target, "/"), names...)
	}
	return at, err
}

func (u User) enter(folder node, name, reached string) (node, error) {
	passed := reached != "" && strings.HasPrefix(reached+"/", strings.TrimSuffix(folder.path, "/")+"/")
	if err := u.may(search, folder); err != nil && !passed {
		return node{}, err
	}
	return lookUp(filepath.Join(folder.path, name))
}

// follow gives a symlink's target, and the folder in which that starts.
func follow(folder, link node) (start node, target string, err error) {
	target, err = os.Readlink(link.path)
	if err == nil && filepath.IsAbs(target) {
		folder, err = lookUp("/")
	}
	return folder, target, err
}

func (u User) may(want permission, n node) error {
	if want == search && !n.is(unix.S_IFDIR) {
		return fmt.Errorf("%s is not a folder", n.path)
	}
	if u.UID == 0 {
		return nil // root could become the mount's owner
	}
	list, err := aclOf(n.path)
	if err != nil {
		return fmt.Errorf("cannot tell who may %s %s: %w", want, n.path, err)
	}
	if !u.granted(want, n, list) {
		return fmt.Errorf("no permission to %s %s", want, n.path)
	}
	return nil
}

func (u User) granted(want permission, n node, list acl) bool {
	owner, group, others := permission(n.mode>>6&7), permission(n.mode>>3&7), permission(n.mode&7)
	switch {
	case u.UID == n.uid:
		return owner&want != 0
	case list != nil && group != 0: // Linux ignores an ACL whose mask is empty
		return list.grants(u, want, n.gid)
	case u.inGroup(n.gid):
		return group&want != 0
	}
	return others&want != 0
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
