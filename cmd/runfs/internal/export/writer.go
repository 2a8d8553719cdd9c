package export

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"runfs/internal/parallel"
	"runfs/layout"
)

// filesSyncedSingly is how many files are worth a sync each. Beyond that, one for the file system is faster.
const filesSyncedSingly = 64

// writer is the sink that fills the stage. It copies several files, and pieces of each, at once.
type writer struct {
	*Export
	ctx    context.Context
	cancel context.CancelFunc
	stage  *stage
	files  *errgroup.Group
	jobs   chan struct{} // has a token for each piece that is being copied

	fileCount int
	doneBytes atomic.Int64
}

func newWriter(ctx context.Context, stage *stage, e *Export) *writer {
	w := &writer{Export: e, stage: stage, jobs: make(chan struct{}, e.opts.Jobs)}
	ctx, w.cancel = context.WithCancel(ctx)
	w.files, w.ctx = errgroup.WithContext(ctx)
	w.files.SetLimit(e.opts.Jobs)
	return w
}

// writeAll fills the stage, and puts it on disk.
func (w *writer) writeAll() error {
	// The first walk has made the same notes.
	err := w.wait(w.walk(w.ctx, w, &notes{}))
	// A change is the cause of whatever else went wrong.
	if changed := w.guard.checkAll(w.ctx); changed != nil {
		return changed
	}
	if err == nil {
		err = w.restrict()
	}
	if err != nil {
		return err
	}
	return w.flush()
}

// wait ends the copying, and returns the error that stopped it, or else the walk's.
func (w *writer) wait(walkErr error) error {
	defer w.cancel()
	if walkErr != nil {
		w.cancel()
	}
	err := w.files.Wait()
	if err == nil || walkErr != nil && errors.Is(err, context.Canceled) {
		return walkErr
	}
	return err
}

func (w *writer) folder(to string, node *layout.Node) error {
	if err := w.stage.root.Mkdir(staged(to), 0o777); err != nil {
		return err
	}
	folder, err := w.stage.root.Open(staged(to))
	if err != nil {
		return err
	}
	defer folder.Close()
	return w.label(folder, node, 0)
}

// symlink is a second name, which a file system such as FAT can do without.
func (w *writer) symlink(to, target string) error {
	err := w.stage.root.Symlink(target, staged(to))
	if errors.Is(err, unix.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		w.notes.add("left out, as second names, since DEST has no symlinks", to+" -> "+target, allExamples)
		return nil
	}
	return err
}

// file gives a file its name only once it is whole: it has its full size from the start.
func (w *writer) file(to string, node *layout.Node) error {
	w.fileCount++
	temporary, sync := strconv.Itoa(w.fileCount)+".partial", w.fileCount <= filesSyncedSingly
	w.files.Go(func() (err error) {
		defer parallel.Recover(&err)
		file, err := w.stage.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return at(node.Path(), err)
		}
		err = w.fill(file, node, sync)
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
		if err != nil {
			return at(node.Path(), err)
		}
		if err := w.stage.root.Chtimes(temporary, node.ModTime(), node.ModTime()); err != nil {
			w.notes.add("times could not be set at DEST", "", 0)
		}
		return w.stage.root.Rename(temporary, staged(to))
	})
	return nil
}

func (w *writer) fill(file *os.File, node *layout.Node, sync bool) error {
	if err := w.label(file, node, 0); err != nil {
		return err
	}
	if err := file.Truncate(node.Size()); err != nil {
		return err
	}
	if err := w.copyData(file, node); err != nil || !sync {
		return err
	}
	return file.Sync()
}

// flush puts the data on disk ahead of its name, or a crash could leave whole-looking zeros.
func (w *writer) flush() error {
	if w.fileCount <= filesSyncedSingly {
		return nil
	}
	folder, err := w.stage.root.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	return os.NewSyscallError("syncfs", unix.Syncfs(int(folder.Fd())))
}

func (w *writer) advance(bytes int64) {
	if done := w.doneBytes.Add(bytes); w.opts.Progress != nil {
		w.opts.Progress(done, w.totalBytes)
	}
}
