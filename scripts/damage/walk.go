package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"runfs/layout"
)

// Damage can make a tree vast, and hard links can make it endless.
const (
	mostPaths    = 3000
	mostChildren = 64
	mostNumbered = 3 // of trains, frames and chunks
	smallKey     = 1 << 20
	// A key that damage has left as it was gets one in this many of its other files read.
	glance = 16
)

// unlisted is what opens by name in a key or dataset. Each takes a pass over it, or may.
var unlisted = []string{
	"data.csv", "stats/value.txt", "@index=1:end:2/data.npy", "@valid/data.npy", "@nonempty/counts.npy", "@entries=0/data.npy",
	"@roi=0/data.npy", "@dtype=f8/data.npy", "@partial/data.npy", "@trim/data.npy", "@si/data.npy",
	"@sum/data.npy", "@max=train/data.npy", "@by=entry/stats/mean.npy", "@list=some/data.npy",
	"@masked/data.npy", "@assembled/data.npy", "@cells=1:3/data.npy",
	"data.h5", "data.mat", "data.tif", "data.nhdr", "cbf/frame_000001.cbf",
}

// costly is slow even when sound: previews, which are only glanced at, and the datasets
// that are made to run into a limit of work. The statistics of "inner" take most of a mount's
// memory, and a worker would hold them for two trees.
var costly = regexp.MustCompile(`^(preview\.png|shared parts|inner|level ([3-9]|1\d))$`)

var pulsesKey = regexp.MustCompile(`^pulses/[^/]+/[^/@][^/]*`)

// walk compares a damaged tree with the sound one.
type walk struct {
	damaged       viewer
	sound         func(path string) map[string]string
	soundProblems string
	file          string // the base name of the damaged file
	shownAs       string // its name under files/
	random        *rand.Rand
	queue         []string
	excuses       excuses
	outcome
}

// outcome is what a walk found.
type outcome struct {
	Paths, Errors int
	Panic         string
	Wrong         []string
}

func (w *walk) run() {
	w.excuses = w.findExcuses()
	for w.queue = []string{""}; len(w.queue) > 0 && w.Paths < mostPaths; w.queue = w.queue[1:] {
		w.enter(w.queue[0])
	}
	if w.random.IntN(glance) == 0 {
		err := w.damaged.Check(context.Background(), true, nil, func(line string) { w.notePanic("check", line) })
		w.notePanic("check", fmt.Sprint(err))
	}
}

func (w *walk) notePanic(at, text string) {
	if w.Panic == "" && strings.Contains(text, recovered) {
		w.Panic = at + ": " + text
	}
}

// visit also reports whether the path shows just what it does in the sound tree.
func (w *walk) visit(at string) (s *sight, same bool) {
	w.Paths++
	s, sound := w.damaged.look(at), w.sound(at)
	for _, err := range s.errors {
		w.notePanic(at, err.Error())
	}
	if len(s.errors) > 0 && len(s.facts) < len(sound) {
		w.Errors++
	}
	for _, fact := range slices.Sorted(maps.Keys(s.facts)) {
		if s.facts[fact] != sound[fact] && !w.excuses.cover(at, fact) && !w.isStump(at, s, fact) && !w.isPartialPreview(at) && !w.saysIncomplete(at, fact) {
			w.Wrong = append(w.Wrong, fmt.Sprintf("%s: %s: %.200q, want %.200q", at, fact, s.facts[fact], sound[fact]))
		}
	}
	return s, maps.Equal(s.facts, sound)
}

// isStump is true of what stands for something that cannot be opened, and says so when it is
// entered: an alias, a legacy source's link, or a dataset, whose listing is then short.
func (w *walk) isStump(at string, s *sight, fact string) bool {
	if fact == "target" {
		_, err := w.damaged.Follow(at)
		return err != nil && !errors.Is(err, layout.ErrNotFound)
	}
	if s.node.Kind() == layout.Folder && s.listing == nil && w.sound(at)["target"] != "" {
		return true
	}
	if fact != "listing" || s.node.Role() != layout.RoleDataset {
		return false
	}
	_, err := w.damaged.Resolve(context.Background(), path.Join(at, "data.npy"))
	return err != nil && !errors.Is(err, layout.ErrNotFound)
}

// isPartialPreview is true of the picture of values that cannot all be read, which shows what can.
func (w *walk) isPartialPreview(at string) bool {
	key, isPreview := strings.CutSuffix(at, "stats/preview.png")
	return isPreview && len(w.damaged.look(key+"stats/summary.json").errors) > 0
}

// saysIncomplete is true of the extent of pulses whose timing table is damaged. Only reading the table
// shows that, so problems.txt cannot name it: the key's info.json does, and its values are an error.
func (w *walk) saysIncomplete(at, fact string) bool {
	key := pulsesKey.FindString(at)
	if key == "" || !extents.MatchString(fact) && !descriptions.MatchString(at) {
		return false
	}
	return w.damaged.look(key + "/info.json").facts["incomplete"] != "" && len(w.damaged.look(key+"/data.npy").errors) > 0
}

func (w *walk) enter(at string) {
	s, same := w.visit(at)
	if s.listing == nil {
		return
	}
	names := w.choose(s.listing)
	if role := s.node.Role(); role == layout.RoleKey || role == layout.RoleDataset {
		data, sameData := w.visit(path.Join(at, "data.npy"))
		if data.node != nil && data.node.Size() <= smallKey {
			names = append(names, unlisted...)
		}
		if same && sameData {
			names = slices.DeleteFunc(names, func(string) bool { return w.random.IntN(glance) > 0 })
		}
	}
	if at == "files" && w.excuses.isRun {
		names = []string{w.shownAs}
	}
	for _, name := range names {
		if !costly.MatchString(name) || w.random.IntN(glance) == 0 && name == "preview.png" {
			w.queue = append(w.queue, path.Join(at, name))
		}
	}
}

func (w *walk) choose(listing layout.Listing) (names []string) {
	n, most := listing.Len(), int64(mostChildren)
	if n > 0 && strings.ContainsAny(listing.At(n / 2).Name[:1], "0123456789") {
		most = mostNumbered
	}
	for i := range min(n, most) {
		// One from each of so many equal stretches.
		lo, hi := i, i+1
		if n > most {
			lo, hi = n/most*i, n-n/most*(most-1-i)
		}
		names = append(names, listing.At(lo+w.random.Int64N(hi-lo)).Name)
	}
	return names
}
