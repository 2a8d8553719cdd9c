package diskcache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"runfs/cache"
)

type words []string

func (w *words) Code(c *Coder) { List(c, (*[]string)(w), c.String) }

var (
	key   = Key{"/data/r0001", "a.h5", "words"}
	saved = words{"", "μJ", "\xb5m"}
)

func open(path string) *Cache { return New(path, cache.New(1<<20)) }

func filled(t *testing.T) (path, file string) {
	path = filepath.Join(t.TempDir(), "new", "runfs")
	c := open(path)
	c.Put(key, 7, &saved)
	c.Close()
	return path, c.directory.pathOf(key.Folder)
}

func finds(c *Cache, key Key, version uint64) bool {
	var got words
	return c.Get(key, version, &got) && slices.Equal(got, saved)
}

func TestARecordIsFoundOnlyForItsVersionAndBuild(t *testing.T) {
	path, file := filled(t)
	if !finds(open(path), key, 7) {
		t.Error("it is not found")
	}
	if finds(open(path), key, 8) || finds(open(path), Key{key.Folder, "b.h5", key.Kind}, 7) {
		t.Error("it is found for another version or file")
	}
	other := open(path)
	other.directory.build = "another"
	if err := os.Link(file, other.directory.pathOf(key.Folder)); err != nil || finds(other, key, 7) {
		t.Errorf("another build finds it: %v", err)
	}
}

func TestNoDamagedOrSharedFileIsBelieved(t *testing.T) {
	path, file := filled(t)
	sound, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		for _, data := range [][]byte{flipped, sound[:i]} {
			if err := os.WriteFile(file, data, 0o600); err != nil || open(path).Get(key, 7, new(words)) {
				t.Fatalf("damage at byte %d is believed: %v", i, err)
			}
		}
	}
	for _, mode := range []os.FileMode{0o600, 0o660, 0o604} {
		if os.WriteFile(file, sound, 0) != nil || os.Chmod(file, mode) != nil || finds(open(path), key, 7) != (mode == 0o600) {
			t.Errorf("mode %o", mode)
		}
	}
}

func TestAnUnwritableCacheStillWorks(t *testing.T) {
	_, file := filled(t)
	c := open(filepath.Join(file, "below a file"))
	c.Put(key, 7, &saved)
	c.Close()
	if finds(open(c.directory.path), key, 7) {
		t.Error("it was written")
	}
}

func TestFiveHundredJobsLeaveOneWholeFile(t *testing.T) {
	path, _ := filled(t)
	var jobs sync.WaitGroup
	for i := range 500 {
		jobs.Go(func() {
			c := open(path)
			if !finds(c, key, 7) {
				t.Errorf("job %d does not find the first record", i)
			}
			c.Put(Key{key.Folder, fmt.Sprint(i), key.Kind}, 1, &saved)
			c.Close()
		})
	}
	jobs.Wait()
	if files, err := os.ReadDir(path); len(files) != 1 || !finds(open(path), key, 7) {
		t.Errorf("%d files are left: %v", len(files), err)
	}
}

func TestTheLongestUnusedFilesGoBeyondTheLimit(t *testing.T) {
	path, file := filled(t)
	for i := range 10 {
		name := filepath.Join(path, fmt.Sprint(i, ending))
		if os.WriteFile(name, nil, 0o600) != nil || os.Truncate(name, maxFileBytes) != nil ||
			os.Chtimes(name, time.Time{}, time.Now().Add(-time.Duration(i+1)*time.Hour)) != nil {
			t.Fatal("cannot make", name)
		}
	}
	open(path).directory.prune()
	left, _ := filepath.Glob(filepath.Join(path, "?"+ending))
	if _, err := os.Stat(file); err != nil || len(left) != 7 || filepath.Base(left[6]) != "6"+ending {
		t.Errorf("left are %v, and the newest: %v", left, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(records{{"a.h5", "words"}: {7, Encode(&saved)}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		all, again := records{}, records{}
		if Decode(data, all) && (!Decode(Encode(all), again) || len(again) != len(all)) {
			t.Errorf("%d records came back as %d", len(all), len(again))
		}
	})
}
