package layout_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestAUserDefinedLinkIsNotLeftOutInSilence(t *testing.T) {
	// h5py cannot write one. This is a link message with another type than 64, which is external.
	external, userDefined := []byte("\x01\x08\x40\x0blink_beside"), []byte("\x01\x08\x41\x0blink_beside")
	s := newScene(t)
	s.write("main.h5", bytes.Replace(s.fixture("prefixes/main/main.h5"), external, userDefined, 1))
	s.open(quiet, "main.h5")

	if listed := listedAt(t, s.tree, "."); !slices.Contains(listed, "link_beside") {
		t.Errorf("the file lists %v", listed)
	}
	s.wantError("link_beside/data.npy", "ENOTSUP")
	if got := checked(t, s.tree, false); !strings.Contains(got, "a user-defined link") {
		t.Errorf("check said %q", got)
	}
}
