package export

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"runfs/internal/format"

	"golang.org/x/sys/unix"
)

func TestKeyInEachFormat(t *testing.T) {
	tree := open(t, demoRun)
	view := detector + "/image.data/@id=10000:10002"
	for form, want := range map[*format.Format]string{
		nil:  "data.npy entry_train_ids.npy train_ids.npy counts.npy info.json",
		Raw:  "data.raw data.hdr data.nhdr entry_train_ids.raw train_ids.raw counts.raw info.json",
		CSV:  "data.csv train_ids.npy counts.npy info.json",
		TIFF: "frames entry_train_ids.npy train_ids.npy counts.npy info.json",
		Zarr: "data.zarr train_ids.npy counts.npy info.json",
	} {
		dest, warnings := exported(t, tree, view, form)
		wantNames(t, dest, strings.Fields(want)...)
		wantSameAsTree(t, tree, view, dest)
		if strings.Contains(warnings, "written as") {
			t.Errorf("%s: %s", form.Name, warnings)
		}
		switch form {
		case TIFF:
			if frames := namesIn(dest + "/frames"); len(frames) != 8 {
				t.Errorf("frames: %v", frames)
			}
		case Zarr:
			wantNames(t, dest+"/data.zarr", ".zattrs", ".zgroup", ".zmetadata", "data", "trainId")
			wantNames(t, dest+"/data.zarr/data", ".zarray", ".zattrs", "0.0.0")
		}
	}
}

func TestRunHasEachValueOnce(t *testing.T) {
	tree := open(t, demoRun)
	dest, _ := exported(t, tree, ".", NPY)
	wantNames(t, dest, "info.json", "info.txt", "problems.txt", "train_ids.npy", "timestamps.npy", "sources")
	wantNames(t, dest+"/sources/SA1_XTD2_XGM/DOOCS", "MAIN", "MAIN:output")
	wantNames(t, filepath.Dir(dest+"/"+motor), "@info.json", "@run_values.json", "actualPosition.timestamp", "actualPosition.value")
	wantNames(t, dest+"/"+motor, "data.npy", "entry_train_ids.npy", "train_ids.npy", "counts.npy", "info.json")
	wantSameAsTree(t, tree, "", dest)
}

func TestFoldersOfFiles(t *testing.T) {
	tree := open(t, demoRun)
	for _, form := range []*format.Format{NPY, Raw, CSV} {
		path := motor + "/@id=10000:10002/trains"
		dest, _ := exported(t, tree, path, form)
		wantNames(t, dest, "10000."+form.Name, "10001."+form.Name)
		wantSameAsTree(t, tree, path, dest)
	}
	dest, _ := exported(t, tree, "trains/10000", NPY)
	wantSameAsTree(t, tree, "trains/10000", dest)

	dest, _ = exported(t, tree, motor+"/@parts=2", NPY)
	wantNames(t, dest, "0", "1")
	wantSameAsTree(t, tree, motor+"/@parts=2", dest)

	dest, _ = exported(t, tree, "aliases", NPY)
	wantNames(t, dest, "frames", "motor", "pulse-energy", "xgm")
	wantSameAsTree(t, tree, "aliases", dest)

	dest, _ = exported(t, open(t, testdata+"openpmd/files"), "", NPY)
	wantNames(t, dest, "sim_%T.h5")
}

func TestWhatTheFormatCannotHold(t *testing.T) {
	dest, warnings := exported(t, open(t, demoRun), "@index=0/"+detector, TIFF)
	wantMentions(t, warnings, "written as data.npy, having no tiff form", "image.cellId")
	wantMentions(t, strings.Join(namesIn(dest+"/image.cellId"), " "), "data.npy")

	dest, warnings = exported(t, open(t, testdata+"plain/types.h5"), "", Raw)
	wantMentions(t, warnings, "written as data.json", "ragged", "references")
	wantNames(t, dest+"/ragged", "data.json", "info.json")
	wantNames(t, dest+"/numbers/int8", "data.raw", "data.nhdr", "info.json")

	tree := open(t, testdata+"openpmd/groups.h5")
	dest, warnings = exported(t, tree, "sources/meshes/window", Zarr)
	wantMentions(t, warnings, "a file for each train", "window")
	wantSameAsTree(t, tree, "sources/meshes/window/trains", dest+"/trains")

	_, err := try(t, tree, "info.json", t.TempDir(), Options{Format: CSV})
	wantError(t, err, "info.json is a file")
}

func TestLinksAndCycles(t *testing.T) {
	tree := open(t, testdata+"export/links.h5")
	dest := filepath.Join(t.TempDir(), "out")
	_, err := try(t, tree, "", dest, Options{})
	wantError(t, err, "b/absent", "absent.h5")
	warnings := must(try(t, tree, "", dest, Options{Format: Raw, Exclude: []string{"b/abs*"}}))
	for link, want := range map[string]string{
		"a/cycle": ".", "a/root": "..", "b/hard": "../a/values", "c/soft": "../a/values", "c/top": "..",
	} {
		if got, err := os.Readlink(filepath.Join(dest, link)); got != want {
			t.Errorf("%s leads to %q, want %q: %v", link, got, want, err)
		}
	}
	for name, want := range map[string]string{"b/hard": "\x01\x02\x03", "c/%2E%2E/%2E%2E": "\x07"} {
		if got := contentOf(dest + "/" + name + "/data.raw"); got != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
	wantMentions(t, warnings, "lead nowhere", "c/loop", "c/climb", "no values", "b/null")
	wantNames(t, dest+"/c", "%2E%2E", "@info.json", "soft", "top")
	check(filepath.WalkDir(dest, func(name string, _ fs.DirEntry, err error) error {
		if !inside(name, dest) {
			t.Errorf("%s leads out of the export", name)
		}
		return err
	}))

	// What a link leads to outside the exported folder is wanted, unless it is everything.
	dest, warnings = exported(t, tree, "c", Raw)
	wantNames(t, dest, "%2E%2E", "@info.json", "soft")
	if got := contentOf(dest + "/soft/data.raw"); got != "\x01\x02\x03" {
		t.Errorf("soft holds %q", got)
	}
	wantMentions(t, warnings, "a folder around", "c/@format=raw/top")
}

func TestLatticeOfHardLinksEnds(t *testing.T) {
	dest, _ := exported(t, open(t, testdata+"export/lattice.h5"), "24", NPY)
	if got, err := os.Readlink(dest + "/left/right"); got != "left" {
		t.Errorf("the second name leads to %q: %v", got, err)
	}
}

func TestExclude(t *testing.T) {
	tree, dest := open(t, demoRun), t.TempDir()
	must(try(t, tree, filepath.Dir(motor), dest, Options{Exclude: []string{"*.timestamp", "counts.npy"}}))
	wantNames(t, dest, "@info.json", "@run_values.json", "actualPosition.value")
	wantNames(t, dest+"/actualPosition.value", "data.npy", "entry_train_ids.npy", "train_ids.npy", "info.json")
	_, err := try(t, tree, motor, t.TempDir(), Options{Exclude: []string{"[a"}})
	wantError(t, err, "--exclude")
}

func TestLargeFileInPieces(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "ramp")
	var mu sync.Mutex
	var most, total int64
	must(try(t, open(t, testdata+"export/large.h5"), "ramp/data.raw", dest, Options{Progress: func(done, of int64) {
		mu.Lock()
		defer mu.Unlock()
		most, total = max(most, done), of
	}}))
	want := make([]byte, 9_000_000)
	for i := range want {
		want[i] = byte(i % 251)
	}
	if contentOf(dest) != string(want) {
		t.Error("wrong bytes")
	}
	if most != total || total != int64(len(want)) {
		t.Errorf("progress reached %d of %d", most, total)
	}
}

func TestHolesStayHoles(t *testing.T) {
	tree := open(t, testdata+"plain/sparse.h5")
	dest, _ := exported(t, tree, "data/data.raw", nil)
	info := must(os.Stat(dest))
	if used := info.Sys().(*syscall.Stat_t).Blocks * 512; info.Size() != 4<<40 || used > 1<<20 {
		t.Fatalf("%d bytes take %d", info.Size(), used)
	}
	file := must(os.Open(dest))
	defer file.Close()
	// The two chunks are 16 by 16 values of at least 1, whose last byte is never 0.
	for _, corner := range [][2]int64{{16, 32}, {1 << 19, 1<<20 - 16}} {
		for row := corner[0] - 1; row <= corner[0]+16; row++ {
			got, want := make([]byte, 4*18), make([]byte, 4*18)
			off := 4 * (row<<20 + corner[1] - 1)
			must(file.ReadAt(got, off))
			must(must(tree.Resolve(t.Context(), "data/data.raw")).ReadAtContext(t.Context(), want, off))
			if stored := row >= corner[0] && row < corner[0]+16; !bytes.Equal(got, want) || (got[7] != 0) != stored {
				t.Errorf("row %d: %x", row, got)
			}
		}
	}
}

func TestWriteAroundZeros(t *testing.T) {
	want := make([]byte, 5*blockBytes+10)
	for _, at := range []int{100, 2*blockBytes - 1, 4 * blockBytes, len(want) - 1} {
		want[at] = 1
	}
	file := must(os.Create(filepath.Join(t.TempDir(), "file")))
	defer file.Close()
	check(writeAroundZeros(file, want[99:], 99))
	if contentOf(file.Name()) != string(want) {
		t.Error("wrong bytes")
	}
}

func TestXattrsAreKept(t *testing.T) {
	existing := t.TempDir()
	if err := unix.Setxattr(existing, "user.probe", nil, 0); errors.Is(err, unix.ENOTSUP) {
		t.Skip("the temporary folder has no extended attributes")
	}
	tree := open(t, demoRun)
	dest, _ := exported(t, tree, motor, NPY)
	must(try(t, tree, motor, existing, Options{}))
	for _, name := range []string{dest, dest + "/data.npy", existing} {
		for xattr, want := range map[string]string{"user.units": "mm", "user.dtype": "<f8", "user.shape": "[100]"} {
			value := make([]byte, 100)
			if n, err := unix.Getxattr(name, xattr, value); err != nil || string(value[:n]) != want {
				t.Errorf("%s of %s: %q, %v", xattr, name, value, err)
			}
		}
	}
}

func TestRefusedXattrsCostOneWarning(t *testing.T) {
	t.Cleanup(func() { setXattr = unix.Fsetxattr })
	for _, refusal := range []error{unix.ENOTSUP, unix.ENOSPC} {
		setXattr = func(int, string, []byte, int) error { return refusal }
		tree := open(t, demoRun)
		dest, warnings := exported(t, tree, filepath.Dir(motor), NPY)
		if strings.Count(warnings, "extended attributes") != 1 {
			t.Errorf("%v: %s", refusal, warnings)
		}
		wantSameAsTree(t, tree, filepath.Dir(motor), dest)
	}
}
