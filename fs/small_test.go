package fs

import (
	"bytes"
	"io"
	"syscall"
	"testing"
)

func TestASmallStoredFileIsSentAtItsOpen(t *testing.T) {
	m := mountFake(t, cached)
	sent, broken := open(t, m.Path("train")), open(t, m.Path("damaged-train"))
	m.set("unreadable", 1)
	if got, err := io.ReadAll(sent); err != nil || !bytes.Equal(got, pattern(0, 0, trainSize)) {
		t.Errorf("got %d bytes, wrong ones, or %v", len(got), err)
	}
	_, err := io.ReadAll(broken)
	wantErrno(t, "a file that could not be sent", err, syscall.EIO)
}
