package layout_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"runfs/layout"
)

// hungDisk has a file slow.h5, whose reads wait while it is hung and cannot be called off.
type hungDisk struct {
	fs.FS
	hung    sync.RWMutex
	waiting atomic.Int64
}

type hungFile struct {
	fs.File
	disk *hungDisk
}

func (d *hungDisk) Open(name string) (fs.File, error) {
	file, err := d.FS.Open(name)
	if err == nil && name == "slow.h5" {
		file = hungFile{file, d}
	}
	return file, err
}

func (f hungFile) ReadAt(p []byte, off int64) (int, error) {
	f.disk.waiting.Add(1)
	defer f.disk.waiting.Add(-1)
	f.disk.hung.RLock()
	defer f.disk.hung.RUnlock()
	return f.File.(io.ReaderAt).ReadAt(p, off)
}

func TestStalledPassesHoldUpNoOtherFile(t *testing.T) {
	const readers = 24
	file := &fstest.MapFile{Data: newScene(t).fixture("demo/r0042/RAW-R0042-AGIPD00-S00000.h5")}
	for _, name := range []string{"summary.json", "preview.png", "mean.npy"} {
		disk := &hungDisk{FS: fstest.MapFS{"slow.h5": file, "fast.h5": file}}
		tree, err := layout.OpenFS(disk, "disk", layout.Options{Refresh: time.Hour, CacheSize: 64 << 20})
		if err != nil {
			t.Fatal(err)
		}
		defer tree.Close()
		folder := func(file string, i int) string {
			return fmt.Sprintf("%s/sources/SPB_DET_AGIPD1M-1/DET/0CH0:xtdf/image.data/@index=:%d/stats", file, i+1)
		}
		read := func(ctx context.Context, folder string) error {
			node, err := tree.Resolve(ctx, folder+"/"+name)
			if err == nil {
				_, err = io.Copy(io.Discard, node.Reader(ctx))
			}
			return err
		}
		for i := range readers {
			if _, err := tree.Resolve(t.Context(), folder("slow.h5", i)); err != nil {
				t.Fatal(err)
			}
		}
		disk.hung.Lock()
		var stalled sync.WaitGroup
		for i := range readers {
			stalled.Go(func() {
				if err := read(t.Context(), folder("slow.h5", i)); err != nil {
					t.Errorf("%s, once the disk answered: %v", name, err)
				}
			})
		}
		for disk.waiting.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(100 * time.Millisecond) // for the others to queue
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if err := read(ctx, folder("fast.h5", 0)); err != nil {
			t.Errorf("%s of the healthy file: %v", name, err)
		}
		cancel()
		disk.hung.Unlock()
		stalled.Wait()
	}
}
