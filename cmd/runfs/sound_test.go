package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runfs/internal/mounttest"
)

// spoil changes a byte in a chunk of a file.
func spoil(t *testing.T, path string, chunkOffset int) {
	data := readFile(t, path)
	data[chunkOffset+20] ^= 0x55
	noError(t, os.WriteFile(path, data, 0o644))
}

// The offsets are those of h5py's get_chunk_info(1), and the trains those that INDEX gives the chunks' rows.
func TestDamageNamesItsTrains(t *testing.T) {
	run := copyOf(t, demoRun)
	spoil(t, filepath.Join(run, "RAW-R0042-DA01-S00001.h5"), 62675)
	spoil(t, filepath.Join(run, "RAW-R0042-AGIPD00-S00001.h5"), 28287)
	for _, view := range []string{"data.npy", "@roi=5/data.csv", "@index=::3/@sum/data.raw", "stats/summary.json", "trains/10065.npy"} {
		wantFailure(t, runfs(t, "cat", run, xgmKey+"/"+view), exitFailure, "damaged", "trains 10061 to 10070", "@without=10061:10071 ")
	}
	wantFailure(t, runfs(t, "cat", run, framesKey+"/@entries=1/@roi=0/data.npy"), exitFailure, "train 10032,")
	mounttest.Output(t, mounttest.Command(t, "cat", run, xgmKey+"/@without=10061:10071/data.npy"))

	whole := copyOf(t, demoRun)
	spoil(t, filepath.Join(whole, "CORR-R0042-DA03-S00000.h5"), 32872)
	wantFailure(t, runfs(t, "cat", whole, "detectors/MID_DET_AGIPD1M-1-corr/image.data/@assembled=nominal/data.npy"), exitFailure, "train 10000,")

	report := runfs(t, "check", "--data", run).Stdout
	wantLine(t, report, xgmKey, "10 of 100 trains", "(10061 to 10070)")
	wantLine(t, report, framesKey, "1 of 100 trains", "(10032)")

	want := "train_id\n"
	for train := 10000; train < 10100; train++ {
		if train != 10032 && (train < 10061 || train > 10070) {
			want += fmt.Sprintln(train)
		}
	}
	listed := runfs(t, "check", "--sound-trains", run)
	wantLine(t, listed.Stderr, xgmKey, "(10061 to 10070)")
	if listed.Stdout != want || listed.Code != exitProblems {
		t.Errorf("got %+v", listed)
	}
	noError(t, os.WriteFile(filepath.Join(run, "sound.csv"), []byte(listed.Stdout), 0o644))
	for _, key := range []string{xgmKey, framesKey} {
		path := "@list=sound/" + key + "/data.npy"
		if got := runfs(t, "cat", "--inputs", run, run, path); got.Code != 0 || got.Stdout != runfs(t, "cat", "--inputs", run, demoRun, path).Stdout {
			t.Errorf("%s is not as in the sound run: %s", path, got.Stderr)
		}
	}
}

func TestSoundTrainsOfWholeAndLostFiles(t *testing.T) {
	run := copyOf(t, demoRun)
	if whole := runfs(t, "check", "--sound-trains", run); whole.Code != 0 || strings.Count(whole.Stdout, "\n") != 101 || whole.Stderr != "" {
		t.Errorf("a sound run gave %+v", whole)
	}
	noError(t, os.Truncate(filepath.Join(run, "RAW-R0042-AGIPD00-S00001.h5"), 100)) // which has 10032 to 10063
	lost := runfs(t, "check", "--sound-trains", run)
	wantText(t, lost.Stdout, "\n10031\n10064\n")
	if lost.Code != exitProblems || strings.Count(lost.Stdout, "\n") != 101-32 {
		t.Errorf("after a loss: %+v", lost)
	}
	noError(t, os.WriteFile(filepath.Join(run, "sound.csv"), []byte(lost.Stdout), 0o644))
	path := "@partial/@list=sound/" + framesKey + "/data.npy"
	if got := runfs(t, "cat", "--inputs", run, run, path); got.Code != 0 || got.Stdout != runfs(t, "cat", "--inputs", run, demoRun, path).Stdout {
		t.Errorf("%s is not as in the sound run: %s", path, got.Stderr)
	}
	noError(t, os.Truncate(filepath.Join(run, "CORR-R0042-DA03-S00000.h5"), 100)) // which has all of a detector
	wantFailure(t, runfs(t, "cat", run, "detectors/MID_DET_AGIPD1M-1-corr/image.data/data.npy"), exitFailure, "the run has lost files")
	wantFailure(t, runfs(t, "check", "--sound-trains", mounttest.Path("testdata/plain/tree.h5")), exitFailure, "no run")
}
