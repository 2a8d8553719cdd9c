package caller

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMood(t *testing.T) {
	for text, want := range map[string]Mood{
		"SigPnd:\t0000000000000000\n":                            Waiting,
		"SigPnd:\t0000000000400000\n":                            Waiting, // SIGURG
		"ShdPnd:\t0000000000000002\n":                            Asked,   // SIGINT
		"ShdPnd:\t0000000000000002\nSigBlk:\t0000000000000002\n": Waiting,
		"SigPnd:\t0000000000000100\n":                            Dying, // SIGKILL
		"ShdPnd:\t0000000000000004\n":                            Dying, // SIGQUIT
		"ShdPnd:\t0000000000000004\nSigCgt:\t0000000000000004\n": Asked,
		"State:\tZ (zombie)\n":                                   Dying,
	} {
		if got := status(text).mood(); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
	if Thread(0).Mood() != Unknown || Thread(1<<30).Mood() != Dying {
		t.Error("a thread that cannot be seen is not one that is gone")
	}
}

func TestGroupsAreUnknownUnlessTheThreadIsTheUsers(t *testing.T) {
	me, uid := Thread(unix.Gettid()), uint32(os.Geteuid())
	if groups, err := me.Groups(uid, 77); err != nil || groups[0] != 77 {
		t.Errorf("got %v, %v", groups, err)
	}
	if _, err := me.Groups(uid+1, 77); err == nil {
		t.Error("took another user's groups")
	}
	if _, err := Thread(0).Groups(uid, 77); err == nil {
		t.Error("made up the groups of a thread that cannot be seen")
	}
	if !me.IsOurs() || Thread(os.Getppid()).IsOurs() {
		t.Error("cannot tell this process from its parent")
	}
}
