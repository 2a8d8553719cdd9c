package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"runfs/internal/fault"
)

func TestNewCtimeAloneIsNoChange(t *testing.T) {
	data := randomBytes(19, 300_000)
	for name, change := range map[string]func(path string) error{
		"chmod":    func(path string) error { return os.Chmod(path, 0o400) },
		"touch -a": func(path string) error { return os.Chtimes(path, time.Now(), time.Time{}) },
		"ln":       func(path string) error { return os.Link(path, path+"~") },
		"mv":       func(path string) error { return os.Rename(path, path+"~") },
		"mv, and a new file in its place": func(path string) error {
			return errors.Join(os.Rename(path, path+"~"), os.WriteFile(path, make([]byte, len(data)), 0o600))
		},
		"mv of its folder": func(path string) error { return os.Rename(filepath.Dir(path), filepath.Dir(path)+"~") },
	} {
		t.Run(name, func(t *testing.T) {
			for _, descriptorClosed := range []bool{false, true} {
				s := newStore(t, Options{})
				f, path := openWith(t, s, data)
				wantBytes(t, f, data, 0, 100_000)
				if descriptorClosed {
					s.Close()
					f.AllowGrowth(func(io.ReaderAt, int64) error { return errors.New("this is no change") })
				}
				check(t, change(path))
				wantBytes(t, f, data, 100_000, 200_000)
				if info, _ := locate(t, s, path).Stat(); info.Version == f.Info().Version {
					t.Error("the version stayed, so nothing cached is dropped")
				}
			}
		})
	}
}

func TestRenamedFileStaysConfined(t *testing.T) {
	root := makeTree(t, "run/f")
	s := newStore(t, Options{Confined: true})
	f := open(t, locate(t, s, root+"/run").Child("f"))
	s.Close()
	check(t, os.Rename(root+"/run", root+"/private"))
	_, err := f.ReadAt(make([]byte, 1), 0)
	wantError(t, err, fault.ErrDenied, "outside the SOURCEs")
}

func TestReadersGoOnUnderRepeatedChmod(t *testing.T) {
	data := randomBytes(20, 100_000)
	f, path := openWith(t, newStore(t, Options{}), data)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for offset := 0; offset < len(data); offset += 500 {
				check(t, os.Chmod(path, 0o600))
				wantBytes(t, f, data, offset, 500)
			}
		})
	}
	readers.Wait()
}

func TestRewriteOfSplicedBytesUnderTheOldMtimeIsRefused(t *testing.T) {
	const piece, pieces = 8192, 20
	f, path := openWith(t, newStore(t, Options{}), randomBytes(22, pieces*piece))
	for range 2 * firstSamples {
		check(t, Unchanged(f))
	}
	if kept := len(f.(*localFile).samples.kept); kept > 0 {
		t.Errorf("checks that read nothing took the place of %d samples", kept)
	}
	for i := range int64(pieces) {
		if !Prefetch(f, i*piece, piece) {
			t.Skip("the temporary folder is not on a local disk")
		}
	}
	check(t, os.WriteFile(path, randomBytes(23, pieces*piece), 0o600))
	check(t, os.Chtimes(path, time.Time{}, f.Info().ModTime))
	wantError(t, Unchanged(f), fault.ErrChanged, "was modified")
}

func TestRewriteUnderTheOldMtimeIsRefused(t *testing.T) {
	const piece, reads = 100, 2000
	for name, c := range map[string]struct {
		from, to  int
		readAmong bool // a read comes before the mtime is put back
	}{
		"one byte of an early read": {from: 3 * piece, to: 3*piece + 1},
		"the later half of reads":   {from: reads / 2 * piece, to: reads * piece},
		"unread bytes, in sight":    {reads * piece, reads*piece + 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			data := randomBytes(21, (reads+1)*piece)
			f, path := openWith(t, newStore(t, Options{}), data)
			for i := range reads {
				wantBytes(t, f, data, i*piece, piece)
			}
			wantEqual(t, len(f.(*localFile).samples.kept), firstSamples+laterSamples)
			for i := c.from; i < c.to; i++ {
				data[i]++
			}
			refused := func() {
				_, err := f.ReadAt(make([]byte, 1), 0)
				wantError(t, err, fault.ErrChanged, "was modified")
			}
			check(t, os.WriteFile(path, data, 0o600))
			if c.readAmong {
				refused()
			}
			check(t, os.Chtimes(path, time.Time{}, f.Info().ModTime))
			refused()
			refused()
		})
	}
}
