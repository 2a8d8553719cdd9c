package layout

import (
	"time"

	"runfs/bp"
	"runfs/hdf"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/usage"
	"runfs/layout/internal/tree"
)

// AddStatus adds a group of counters to .runfs/status.json.
func (t *Tree) AddStatus(name string, counters func() map[string]int64) {
	t.counters.Store(name, counters)
}

func (t *Tree) status() usage.Status {
	kept, files := t.cache.Stats(), t.store.Stats()
	polls, snapshots := t.catalog.Counts()
	recalled, unknown := t.index.Counts()
	status := usage.Status{
		Version: t.version, Users: t.accounts.Counters(),
		Totals: usage.Counters{
			"uptime_seconds": int64(time.Since(t.started).Seconds()), "chunks_decoded": hdf.ChunksDecoded() + bp.BlocksRead(),
			"errors": t.total.Errors.Load(), "bad_requests": t.total.BadRequests.Load(),
		},
		Groups: map[string]usage.Counters{
			"cache": {"budget": kept.Budget, "bytes": kept.Bytes, "entries": kept.Entries, "hits": kept.Hits, "misses": kept.Misses},
			"files": {
				"descriptors": files.OpenDescriptors, "opened": files.FilesOpened, "stats": files.StatCalls,
				"remote_requests": files.RemoteRequests, "remote_bytes": files.RemoteBytes,
			},
			"index_cache": {"hits": recalled, "misses": unknown},
			"refresh":     {"polls": polls, "snapshots": snapshots},
		},
	}
	for name, counters := range t.counters.Range {
		status.Groups[name.(string)] = counters.(func() map[string]int64)()
	}
	return status
}

func (t *Tree) statusJSON() ([]byte, error) {
	status := t.status()
	all := map[string]any{"version": status.Version, "users": status.Users, "passes": t.work.Status()}
	for name, value := range status.Totals {
		all[name] = value
	}
	for name, counters := range status.Groups {
		all[name] = counters
	}
	return format.JSON(all)
}

// Metrics is the counters in Prometheus's text format. Unless daemon is empty, each has it as a label.
func (t *Tree) Metrics(daemon string) []byte {
	status := t.status()
	status.Totals["passes_now"] = int64(len(t.work.Status()))
	return status.Prometheus(daemon)
}

// ownNode is one that is made from no source.
func (t *Tree) ownNode(path string, inner *tree.Node) *Node {
	return &Node{tree: t, path: path, plain: path, resolved: resolved{inner: inner, modTime: time.Now()}}
}

// resolveOwn resolves a path in .runfs.
func (t *Tree) resolveOwn(path, name string) (_ *Node, err error) {
	var text []byte
	switch name {
	case "":
		files := names.Entries{{Name: "errors.log", Kind: File}, {Name: "metrics.txt", Kind: File}, {Name: "status.json", Kind: File}}
		folder := t.ownNode(path, &tree.Node{List: tree.Listed(files)})
		folder.modTime = t.started
		return folder, nil
	case "errors.log":
		text = t.errors.Text(usage.Anyone)
	case "metrics.txt":
		text = t.Metrics("")
	case "status.json":
		text, err = t.statusJSON()
	default:
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return t.ownNode(path, tree.FileOf(format.Bytes(text))), nil
}
