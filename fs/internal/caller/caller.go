// Package caller finds out from /proc what a FUSE request does not say about the thread that sent it.
package caller

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Thread is a request's thread ID. It is 0 for a thread in another PID namespace.
type Thread uint32

var self = os.Getpid()

// IsOurs reports whether the thread belongs to this process.
func (t Thread) IsOurs() bool { return t != 0 && unix.Tgkill(self, int(t), 0) == nil }

// status is the text of /proc/ID/status.
type status string

func (t Thread) status() (status, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", t))
	return status(text), err
}

func (s status) field(name string) string {
	for line := range strings.Lines(string(s)) {
		if key, value, _ := strings.Cut(line, ":"); key == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// Groups returns gid and the other groups of the thread, which must run as uid.
func (t Thread) Groups(uid, gid uint32) ([]uint32, error) {
	fields, err := t.status()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(strings.Fields(fields.field("Uid")), strconv.FormatUint(uint64(uid), 10)) {
		return nil, fmt.Errorf("process %d does not run as user %d", t, uid)
	}
	groups := []uint32{gid}
	for word := range strings.FieldsSeq(fields.field("Groups")) {
		group, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("groups of process %d: %w", t, err)
		}
		groups = append(groups, uint32(group))
	}
	return groups, nil
}

// Mood is what a thread's pending signals say about its wait.
type Mood int

const (
	// Waiting has no signal, or one that a program expects to carry on after: a
	// timer, a child's exit, a resized window, Go's preemption.
	Waiting Mood = iota
	// Asked has a handler for a signal that asks it to stop, such as Ctrl-C.
	Asked
	// Dying has been killed, or is gone.
	Dying
	// Unknown cannot be seen.
	Unknown
)

// The kernel turns a fatal signal that dumps no core into a pending SIGKILL.
var (
	fatalSignals    = signalSet(unix.SIGKILL)
	dumpingSignals  = signalSet(unix.SIGQUIT, unix.SIGABRT, unix.SIGXCPU, unix.SIGSEGV, unix.SIGBUS)
	stoppingSignals = signalSet(unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT)
)

func signalSet(signals ...unix.Signal) (set uint64) {
	for _, signal := range signals {
		set |= 1 << (signal - 1)
	}
	return set
}

// Mood looks at the thread's pending signals.
func (t Thread) Mood() Mood {
	if t == 0 {
		return Unknown
	}
	fields, err := t.status()
	if err == nil {
		return fields.mood()
	}
	if errors.Is(unix.Kill(int(t), 0), unix.ESRCH) {
		return Dying
	}
	return Unknown
}

func (s status) mood() Mood {
	pending := (s.signals("SigPnd") | s.signals("ShdPnd")) &^ s.signals("SigBlk")
	switch {
	case strings.HasPrefix(s.field("State"), "Z"), pending&(fatalSignals|dumpingSignals&^s.signals("SigCgt")) != 0:
		return Dying
	case pending&stoppingSignals != 0:
		return Asked
	}
	return Waiting
}

func (s status) signals(field string) uint64 {
	set, _ := strconv.ParseUint(s.field(field), 16, 64)
	return set
}

// Maps reports whether the thread is seen to have a file with this inode number in its memory.
func (t Thread) Maps(inode uint64) bool {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", t))
	return strings.Contains(string(text), fmt.Sprintf(" %d ", inode))
}

// HasClosed reports whether the thread's descriptors can be seen, and none is of a file with this in its path.
// It reads only links, so it sends no request to a mount.
func (t Thread) HasClosed(path string) bool {
	folder := fmt.Sprintf("/proc/%d/fd/", t)
	descriptors, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(descriptors, func(fd os.DirEntry) bool {
		target, err := os.Readlink(folder + fd.Name())
		return errors.Is(err, os.ErrPermission) || strings.Contains(target, path)
	})
}
