package fs

import (
	"errors"
	"fmt"
	iofs "io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"runfs/fs/internal/device"
)

const (
	maxSymlinks = 40

	// A daemon that takes longer to answer is stopped or swamped, but not dead.
	probeTimeout = 2 * time.Second

	// The kernel closes a process's files a moment after it has exited.
	busyRetries = 5
	busyPause   = 20 * time.Millisecond
)

var urlStart = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)

// PrepareMountpoint makes path fit to mount on, and returns its real path. It
// clears a dead runfs mount and creates the folder if need be. It refuses a file,
// a live runfs mount, a path that overlaps one of the local sources, and what looks
// like a source itself: that is the last argument when the mountpoint was forgotten.
func PrepareMountpoint(path string, sources []string) (mountpoint string, created bool, err error) {
	if urlStart.MatchString(path) {
		return "", false, errors.New("cannot mount on a URL: is the MOUNTPOINT missing?")
	}
	if mountpoint, err = realPath(path); err == nil {
		created, err = prepare(mountpoint, sources)
	}
	if err != nil {
		return "", false, fmt.Errorf("cannot mount on %s: %w", path, err)
	}
	return mountpoint, created, nil
}

func prepare(mountpoint string, sources []string) (created bool, err error) {
	for _, source := range sources {
		resolved, err := realPath(source)
		if err != nil {
			return false, fmt.Errorf("%s: %w", source, err)
		}
		if within(mountpoint, resolved) || within(resolved, mountpoint) {
			return false, fmt.Errorf("it overlaps the source %s", source)
		}
	}
	if err := clearDeadMounts(mountpoint); err != nil {
		return false, err
	}
	switch info, err := os.Stat(mountpoint); {
	case errors.Is(err, os.ErrNotExist):
		return true, os.MkdirAll(mountpoint, 0o777)
	case err != nil:
		return false, errors.Unwrap(err)
	case !info.IsDir():
		return false, errors.New("it is a file, not a folder")
	}
	if name := dataIn(mountpoint); name != "" {
		return false, fmt.Errorf("that would hide %s: is the MOUNTPOINT missing?", name)
	}
	return false, nil
}

// dataIn names an HDF5 file in the folder or in one of its runs, if there is any.
func dataIn(folder string) string {
	for _, pattern := range []string{"*.h5", "*.hdf5", "r[0-9][0-9][0-9][0-9]/*.h5"} {
		if names, _ := iofs.Glob(os.DirFS(folder), pattern); len(names) > 0 {
			return names[0]
		}
	}
	return ""
}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func clearDeadMounts(mountpoint string) error {
	for {
		mount, err := device.At(mountpoint)
		if err != nil || mount.Type != device.Type {
			return err
		}
		if !isDead(mountpoint) {
			return errors.New("runfs is already mounted there")
		}
		if err := device.Detach(mountpoint, true); err != nil {
			return fmt.Errorf("cannot clear the dead mount there: %w", err)
		}
	}
}

// isDead asks with statfs, since the kernel may answer stat from its cache.
func isDead(mountpoint string) bool {
	answer := make(chan error, 1)
	go func() { answer <- unix.Statfs(mountpoint, new(unix.Statfs_t)) }()
	select {
	case err := <-answer:
		return errors.Is(err, unix.ENOTCONN) || errors.Is(err, unix.ECONNABORTED)
	case <-time.After(probeTimeout):
		return false
	}
}

// Unmount removes the runfs mount at path, dead or alive. If it is in use the error
// is ErrBusy, unless lazy, when its users are served until the last has left.
func Unmount(path string, lazy bool) error {
	if err := unmount(path, lazy); err != nil {
		return fmt.Errorf("cannot unmount %s: %w", path, err)
	}
	return nil
}

func unmount(path string, lazy bool) error {
	mountpoint, err := realPath(path)
	if err != nil {
		return err
	}
	switch mount, err := device.At(mountpoint); {
	case err != nil:
		return err
	case mount.Type == "":
		return errors.New("nothing is mounted there")
	case mount.Type != device.Type:
		return fmt.Errorf("it is a mount of type %s, not of runfs", mount.Type)
	}
	for try := 0; ; try++ {
		if err := device.Detach(mountpoint, lazy); !errors.Is(err, ErrBusy) || try == busyRetries {
			return err
		}
		time.Sleep(busyPause)
	}
}

// realPath returns path without symlinks. Unlike filepath.EvalSymlinks it calls no
// stat, so the path may end in a dead mount or in folders that do not exist yet.
func realPath(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	resolved := "/"
	if !filepath.IsAbs(path) {
		var err error
		if resolved, err = unix.Getwd(); err != nil {
			return "", fmt.Errorf("the working folder: %w", err)
		}
	}
	for links := 0; path != ""; {
		name, rest, _ := strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil {
			resolved, path = next, rest
			continue
		}
		if links++; links > maxSymlinks {
			return "", unix.ELOOP
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path = target + "/" + rest
	}
	return resolved, nil
}
