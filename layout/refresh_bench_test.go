package layout_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"testing"
)

const benchmarkFiles = 1000

// manyFiles is a run of copies of one file, each with four train IDs of its own.
type manyFiles struct {
	*scene
	template []byte
	files    int
}

func newManyFiles(tb testing.TB, files int) *manyFiles {
	r := &manyFiles{scene: newScene(tb)}
	r.template = r.fixture("runs/raw/r0003/RAW-R0003-DET00-S00000.h5")
	for range files {
		r.addFile()
	}
	r.open(quiet, ".")
	r.look()
	return r
}

func (r *manyFiles) addFile() {
	ids := func(sequence int) []byte {
		data, err := binary.Append(nil, binary.LittleEndian, trainsFrom(firstFixtureTrain+1+4*uint64(sequence), 4))
		r.must(err)
		return data
	}
	r.write(sequenceName(r.files), bytes.Replace(r.template, ids(0), ids(r.files), 1))
	r.files++
}

// look is one refresh, and asks for what needs the index of every file.
func (r *manyFiles) look() {
	node, err := r.tree.Resolve(context.Background(), detectorKey+"counts.raw")
	r.must(err)
	if node.Size() != int64(8*4*r.files) {
		r.Fatalf("%d trains show of %d files", node.Size()/8, r.files)
	}
}

// refreshCost is what .runfs/status.json counts. A miss is anything that was read or built anew.
type refreshCost struct{ polls, snapshots, stats, opened, misses int64 }

func (r *manyFiles) counters() refreshCost {
	var status struct {
		Cache, Files, Refresh map[string]int64
	}
	r.must(json.Unmarshal(r.read(".runfs/status.json"), &status))
	return refreshCost{status.Refresh["polls"], status.Refresh["snapshots"], status.Files["stats"], status.Files["opened"], status.Cache["misses"]}
}

func (r *manyFiles) measureLook() refreshCost {
	a := r.counters()
	r.look()
	b := r.counters()
	return refreshCost{b.polls - a.polls, b.snapshots - a.snapshots, b.stats - a.stats, b.opened - a.opened, b.misses - a.misses}
}

// otherStats allows for alias files, and for opening one file.
const otherStats = 8

func (r *manyFiles) unchanged() refreshCost {
	cost := r.measureLook()
	if cost != (refreshCost{polls: 1, stats: cost.stats}) || cost.stats < int64(r.files) || cost.stats > int64(r.files+otherStats) {
		r.Fatalf("a refresh of %d unchanged files cost %+v", r.files, cost)
	}
	return cost
}

func (r *manyFiles) oneNewFile() refreshCost {
	const mostMisses = 100 // the structures of one file, and the nodes on the way to the key
	r.addFile()
	cost := r.measureLook()
	if cost.polls != 1 || cost.snapshots != 1 || cost.opened != 1 || cost.stats > int64(r.files+otherStats) || cost.misses > mostMisses {
		r.Fatalf("one new file after %d cost %+v", r.files-1, cost)
	}
	return cost
}

func TestRefreshCostsOnlyWhatChanged(t *testing.T) {
	r := newManyFiles(t, 200)
	r.unchanged()
	r.oneNewFile()
	r.unchanged()
}

// BenchmarkRefresh reports the counters of the last refresh, and fails if any costs too much.
func BenchmarkRefresh(b *testing.B) {
	for _, c := range []struct {
		name    string
		refresh func(*manyFiles) refreshCost
	}{{"unchanged", (*manyFiles).unchanged}, {"one_new_file", (*manyFiles).oneNewFile}} {
		b.Run(c.name, func(b *testing.B) {
			r := newManyFiles(b, benchmarkFiles)
			var cost refreshCost
			for b.Loop() {
				cost = c.refresh(r)
			}
			b.ReportMetric(float64(r.files), "files")
			b.ReportMetric(float64(cost.stats), "stats/op")
			b.ReportMetric(float64(cost.opened), "opens/op")
			b.ReportMetric(float64(cost.misses), "misses/op")
		})
	}
}
