package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"runfs/internal/backend"
	"runfs/internal/datafile"
	"runfs/internal/inputs"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
	"runfs/layout/internal/tree"
)

// Snapshot is a place at one moment: a run, a plain file, or a folder of more places.
type Snapshot struct {
	Root *tree.Node
	// ID stands for the place, and for the versions of its files.
	ID work.ID
	// Generation changes with the data, and is the same on every mount. A folder has none.
	Generation string
	Run        *run.Run
	Plain      datafile.File

	watch      *watch
	surveys    []survey
	files      [][]*openedFile // for each survey, the files that count
	unfinished []string        // the names of those that are left out, while they are being written
	aliases    []listedFile
	children   map[string]Place
	permits    permits
	view       view.View   // of a run
	isProposal atomic.Bool // once that has been seen

	signed sync.Map // by name, the Places that were found by their signature
	beside sync.Map // by ID, the files beside the run that have been opened

	liveWeight int64
}

// update returns the old snapshot, which may be nil, if nothing has changed. It
// takes the files that it has from known, and leaves there those that it saw.
func (c *Catalog) update(path string, place Place, old *Snapshot, known map[string]*openedFile) (*Snapshot, error) {
	surveys, err := c.surveyAll(place)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{surveys: surveys}
	if err := c.openFiles(s, known); err != nil {
		return nil, err
	}
	if place.join != nil {
		if err := place.join.keepRuns(s); err != nil {
			return nil, err
		}
	}
	if len(s.files[0]) != 1 || !s.files[0][0].isPlain() {
		s.aliases = c.aliasFiles(s.surveys)
	}
	if s.ID = s.identify().With(path, place.key); old != nil && old.ID == s.ID {
		return old, nil
	}
	if s.surveys[0].kind == otherFolder {
		c.buildFolder(s)
		return s, nil
	}
	return s, c.buildData(s, place)
}

func (c *Catalog) openFiles(s *Snapshot, known map[string]*openedFile) error {
	// All members' files are opened side by side, since joined runs may each have few.
	var openers []func() *openedFile
	for _, surveyed := range s.surveys {
		for _, seen := range surveyed.files {
			openers = append(openers, func() *openedFile {
				return c.reload(known[seen.location.String()], seen, surveyed.kind, surveyed.reader)
			})
		}
	}
	all := make([]*openedFile, len(openers))
	err := parallel.Each(context.Background(), len(all), func(i int) error {
		all[i] = openers[i]()
		return nil
	})
	if err != nil {
		return err
	}
	rest := all
	for _, surveyed := range s.surveys {
		files := slices.Clip(rest[:len(surveyed.files)])
		rest = rest[len(files):]
		c.catchUp(files)
		kept, leftOut := withoutUnfinished(files)
		s.files, s.unfinished = append(s.files, kept), append(s.unfinished, leftOut...)
	}
	clear(known)
	for _, opened := range all {
		known[opened.location.String()] = opened
	}
	return nil
}

// sequence names the files of which only the last is expected to be in the making.
func (s *openedFile) sequence() string {
	if s.kind != runFolder {
		return ""
	}
	return cmp.Or(s.reader.Sequence(s.location.Base()), s.location.Base())
}

// catchUp looks again at each growing file that has a successor. Its writer may have finished
// it and begun the next between our looks at the two, which would leave a hole in the data.
func (c *Catalog) catchUp(files []*openedFile) {
	for i := len(files) - 2; i >= 0; i-- {
		if s := files[i]; s.isLive() && s.sequence() == files[i+1].sequence() {
			seen := listedFile{location: s.location}
			if seen.info, seen.err = backend.Stat(s.location); seen.info.Version != s.info.Version {
				files[i] = c.loadAfter(s, seen, s.kind, s.reader)
			}
		}
	}
}

// withoutUnfinished leaves out the last files of each aggregator, or of a series, while
// they are being written. What is left is a prefix of the data.
func withoutUnfinished(files []*openedFile) (kept []*openedFile, leftOut []string) {
	if !slices.ContainsFunc(files, (*openedFile).unfinished) {
		return files, nil
	}
	hasLater := map[string]bool{}
	for _, s := range slices.Backward(files) {
		if s.kind == singleFile || hasLater[s.sequence()] || !s.unfinished() {
			kept, hasLater[s.sequence()] = append(kept, s), true
		} else {
			leftOut = append(leftOut, s.location.Base())
		}
	}
	slices.Reverse(kept)
	slices.Reverse(leftOut)
	return kept, leftOut
}

func (s *Snapshot) identify() work.ID {
	text := fmt.Appendf(nil, "%q\n", s.unfinished)
	for i, surveyed := range s.surveys {
		text = fmt.Appendf(text, "%q %d\n", surveyed.location, surveyed.kind)
		for _, entry := range surveyed.entries {
			text = fmt.Appendf(text, "%q %t\n", entry.Name, entry.IsDir)
		}
		text = fmt.Appendf(text, "%q\n", surveyed.others)
		for _, opened := range s.files[i] {
			// What is made of a file that a writer holds changes a minute after the file did.
			text = fmt.Appendf(text, "%x %t %t\n", opened.id, opened.unfinished(), (opened.mayBeHeld || opened.isLive()) && opened.changedLately())
		}
	}
	for _, file := range s.aliases {
		text = fmt.Appendf(text, "%q %d %v\n", file.location, file.info.Version, file.err)
	}
	return work.ID{}.With(string(text))
}

func (c *Catalog) buildData(s *Snapshot, place Place) error {
	var runs []*run.Run
	for i, surveyed := range s.surveys {
		if surveyed.kind == singleFile {
			only := s.files[i][0]
			if only.isPlain() && i == 0 {
				return s.showPlain(only, c.inputsOf(s.surveys))
			}
			if only.isPlain() {
				continue
			}
			if err := only.failure(); err != nil {
				return notFoundIfGone(err)
			}
		}
		runs = append(runs, c.buildRun(s, s.ID.WithNumber(uint64(i)), surveyed, s.files[i]))
	}
	groups := run.Group(runs)
	if place.join != nil {
		if err := place.join.refuseOverlap(groups); err != nil {
			return err
		}
	}
	s.Run = run.Combine(groups)
	naming, problems := readAliases(s.aliases)
	s.Run.Notes, s.Run.Unfinished = append(s.Run.Notes, problems...), append(s.Run.Unfinished, s.unfinished...)
	s.view = view.OfRun(s.Run, c.inputsOf(s.surveys), naming)
	s.Root = tree.Run(s.view)
	s.stamp(len(s.Run.Trains))
	s.keepFolderNames()
	return nil
}

func (s *Snapshot) showPlain(only *openedFile, folders *inputs.Folders) (err error) {
	if err := only.file.Held(); err != nil && only.changedLately() {
		return err
	}
	if s.Root, err = tree.PlainForm(only.file, folders); err == nil {
		s.Plain, s.files = only.file, s.files[:1]
		s.stamp(0)
	}
	return err
}

func (c *Catalog) buildRun(snapshot *Snapshot, id work.ID, surveyed survey, files []*openedFile) *run.Run {
	contents, reader := run.Contents{ID: id, Origin: surveyed.origin, Cache: c.cache}, surveyed.reader
	var notes, unfinished []string
	for _, s := range files {
		switch err := s.failure(); {
		case err != nil:
			contents.Lost = append(contents.Lost, run.LostFile{Name: s.location.Base(), Cause: err})
		case s.unfinished():
			contents.Files = append(contents.Files, s.completePart())
			unfinished = append(unfinished, "the last iteration of "+s.location.Base())
		default:
			contents.Files, notes = append(contents.Files, s.content), append(notes, s.abandoned()...)
		}
		reader = s.reader
	}
	r := reader.Build(contents)
	r.Name, r.Unfinished = surveyed.runName(), unfinished
	r.Notes, r.Beside = append(r.Notes, notes...), c.filesBeside(snapshot, surveyed, contents.Lost)
	return r
}

// stamp sets the generation, the time and the weight from the files.
func (s *Snapshot) stamp(trains int) {
	text := fmt.Append(nil, trains)
	var newest time.Time
	for _, opened := range slices.Concat(s.files...) {
		text = fmt.Appendf(text, "\n%q %d %v %t", opened.location.Base(), opened.info.Version, opened.links, opened.failure() == nil)
		if opened.isLive() {
			s.liveWeight += opened.weight()
		}
		if opened.info.ModTime.After(newest) {
			newest = opened.info.ModTime
		}
	}
	digest := sha256.Sum256(text)
	s.Generation, s.Root.ModTime = hex.EncodeToString(digest[:8]), cmp.Or(newest, s.surveys[0].modTime)
}

// weight leaves out the files, which belong to the watch, but for those that will soon be outdated.
func (s *Snapshot) weight() int64 {
	weight := int64(1024 + 512*len(s.children))
	for _, surveyed := range s.surveys {
		weight += int64(160*len(surveyed.files) + 64*len(surveyed.others))
	}
	if s.Run != nil {
		weight += s.liveWeight + s.Run.Weight()
	}
	return weight
}
