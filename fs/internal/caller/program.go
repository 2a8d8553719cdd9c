package caller

import (
	"fmt"
	"hash/maphash"
	"os"
	"strconv"
	"strings"
)

// Program is a digest of a user and a command line.
type Program uint64

var programSeed = maphash.MakeSeed()

// Program is false if the thread cannot be seen.
func (t Thread) Program(uid uint32) (Program, bool) {
	command, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", t))
	return Program(maphash.Bytes(programSeed, fmt.Appendf(command, "\x00%d", uid))), err == nil && len(command) > 0
}

// HasNumPy reports whether the thread is seen to have loaded NumPy.
func (t Thread) HasNumPy() bool {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", t))
	return strings.Contains(string(text), "/_multiarray_umath.")
}

// Process is the ID of the thread's process, or empty if it cannot be seen.
func (t Thread) Process() string {
	fields, _ := t.status()
	return fields.field("Tgid")
}

// Reads is what a process has read so far, from all its files.
type Reads struct{ Calls, Bytes int64 }

// Reads is false if the thread cannot be seen, or the kernel does not count. It waits while the thread is in exec.
func (t Thread) Reads() (Reads, bool) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", t))
	calls, callsErr := strconv.ParseInt(status(text).field("syscr"), 10, 64)
	bytes, bytesErr := strconv.ParseInt(status(text).field("rchar"), 10, 64)
	return Reads{calls, bytes}, callsErr == nil && bytesErr == nil
}
