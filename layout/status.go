package layout

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"runfs/bp"
	"runfs/hdf"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/work"
	"runfs/layout/internal/tree"
)

const (
	mostLoggedErrors = 1000
	longestErrorLine = 2000
	// A repeat is dropped if it is among this many latest errors, and this young.
	repeatsSearched = 32
	repeatWindow    = 10 * time.Second
)

type errorLog struct {
	log *slog.Logger

	mu     sync.Mutex
	latest []loggedError
	count  int64
}

type loggedError struct {
	time time.Time
	text string
}

// Report writes a failure to the log and to .runfs/errors.log, which keeps the latest ones. It
// drops repeats, work that its caller has left, and plain absent names, which shells probe for all the time.
func (t *Tree) Report(path string, err error) {
	if isPlainAbsence(err) {
		hint := t.lossHint(path)
		if hint == "" {
			return
		}
		err = fmt.Errorf("%w%s", err, hint)
	}
	if work.Stopped(err) {
		return
	}
	text := names.Clip(names.Printable(path+": "+err.Error()), longestErrorLine)
	if t.errors.add(text) {
		t.errors.log.Error("request failed", "path", path, "cause", err.Error())
	}
}

func (l *errorLog) add(text string) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	isRepeat := func(e loggedError) bool { return e.text == text && time.Since(e.time) < repeatWindow }
	if slices.ContainsFunc(l.latest[max(0, len(l.latest)-repeatsSearched):], isRepeat) {
		return false
	}
	l.latest = append(l.latest[max(0, len(l.latest)+1-mostLoggedErrors):], loggedError{time.Now(), text})
	return true
}

func (l *errorLog) text() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	var text []byte
	for _, e := range l.latest {
		text = append(e.time.UTC().AppendFormat(text, time.RFC3339), " "+e.text+"\n"...)
	}
	return text
}

// AddStatus adds a group of counters to .runfs/status.json.
func (t *Tree) AddStatus(name string, counters func() map[string]int64) {
	t.counters.Store(name, counters)
}

func (t *Tree) status() ([]byte, error) {
	kept, files := t.cache.Stats(), t.store.Stats()
	polls, snapshots := t.catalog.Counts()
	recalled, unknown := t.index.Counts()
	t.errors.mu.Lock()
	errorCount := t.errors.count
	t.errors.mu.Unlock()
	status := map[string]any{
		"uptime_seconds": int64(time.Since(t.started).Seconds()),
		"errors":         errorCount,
		"chunks_decoded": hdf.ChunksDecoded() + bp.BlocksRead(),
		"cache": map[string]int64{
			"budget": kept.Budget, "bytes": kept.Bytes, "entries": kept.Entries, "hits": kept.Hits, "misses": kept.Misses,
		},
		"files": map[string]int64{
			"descriptors": files.OpenDescriptors, "opened": files.FilesOpened, "stats": files.StatCalls,
			"remote_requests": files.RemoteRequests, "remote_bytes": files.RemoteBytes,
		},
		"passes":      t.work.Status(),
		"index_cache": map[string]int64{"hits": recalled, "misses": unknown},
		"refresh":     map[string]int64{"polls": polls, "snapshots": snapshots},
	}
	for name, counters := range t.counters.Range {
		status[name.(string)] = counters.(func() map[string]int64)()
	}
	return format.JSON(status)
}

// resolveOwn resolves a path in .runfs.
func (t *Tree) resolveOwn(path, name string) (*Node, error) {
	node := &Node{tree: t, path: path, plain: path, resolved: resolved{modTime: time.Now()}}
	switch name {
	case "":
		node.modTime, node.inner = t.started, &tree.Node{
			List: tree.Listed(names.Entries{{Name: "errors.log", Kind: File}, {Name: "status.json", Kind: File}}),
		}
	case "errors.log":
		node.inner = tree.FileOf(format.Bytes(t.errors.text()))
	case "status.json":
		text, err := t.status()
		if err != nil {
			return nil, err
		}
		node.inner = tree.FileOf(format.Bytes(text))
	default:
		return nil, ErrNotFound
	}
	return node, nil
}
