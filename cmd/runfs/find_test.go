package main

import (
	"testing"

	"runfs/internal/mounttest"
)

func TestFind(t *testing.T) {
	proposal := mounttest.Path("testdata/choosing/p000007")
	for want, args := range map[string][]string{
		xgmKey + "\t<f4\t96x1000\tμJ\n":                                          {demoRun, "INTENSITY", "xgm"},
		"entry/image\t<u2\t5x6x7\tcounts\n":                                      {mounttest.Path("testdata/plain/tree.h5"), "Entry/Ima"},
		"raw/r0001/sources/LAB/MOTOR/X/state.value\tstr\t10\n":                   {proposal, "state"},
		"r0001/auxiliary/DA01@TRAINS_OUTSIDE_BUFFER_RANGE/event.value\t<u8\t2\n": {proposal + "/raw", "da01", "value"},
	} {
		if got := runfs(t, append([]string{"find"}, args...)...); got.Stdout != want || got.Code != 0 || got.Stderr != "" {
			t.Errorf("find %v: %+v, want %q", args, got, want)
		}
	}
	wantFailure(t, runfs(t, "find", demoRun, "motor", "intensity"), exitFailure, "motor and intensity")
	wantFailure(t, runfs(t, "find", demoRun), exitUsage, "a WORD")
}

func TestFindGivesNoShapeThatALostFileHasCut(t *testing.T) {
	run := copyOf(t, demoRun)
	mounttest.Output(t, mounttest.Shell(t, run, `truncate -s 100 *DA01-S00000.h5`))
	got := runfs(t, "find", run, "intensity")
	wantText(t, got.Stderr, "DA01-S00000.h5")
	if got.Stdout != xgmKey+"\t<f4\t?\tμJ\n" {
		t.Errorf("it prints %q", got.Stdout)
	}
}
