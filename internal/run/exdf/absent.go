package exdf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"runfs/internal/run"
)

// sequence is the files of one aggregator in one run that are there, lost or not.
type sequence struct {
	names []Name // by number
	// firstTrain is the least valid train of its files that open, and else the greatest number.
	firstTrain uint64
	// startLost says that its file number 0 is there, but does not open.
	startLost bool
}

func sequencesOf(files []*File, lost []run.LostFile) []*sequence {
	byName := map[string]*sequence{}
	add := func(file string) (*sequence, Name) {
		name, named := ParseName(file)
		if !named {
			return &sequence{}, name
		}
		s := cmp.Or(byName[sequenceOf(file)], &sequence{firstTrain: math.MaxUint64})
		s.names, byName[sequenceOf(file)] = append(s.names, name), s
		return s, name
	}
	for _, f := range files {
		s, _ := add(f.Name())
		for _, trains := range f.validTrains() {
			s.firstTrain = min(s.firstTrain, trains.first)
		}
	}
	for _, l := range lost {
		s, name := add(l.Name)
		s.startLost = s.startLost || name.Sequence == 0
	}
	var all []*sequence
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		slices.SortFunc(byName[name].names, func(a, b Name) int { return a.Sequence - b.Sequence })
		all = append(all, byName[name])
	}
	return all
}

// absentFiles finds the files that are missing between two of a sequence, and those before its
// first where another sequence shows that the run began earlier. Otherwise a file that is missing
// at either end cannot be told from a run of which only a part was copied.
func absentFiles(files []*File, lost []run.LostFile) (absent []run.LostFile) {
	report := func(later Name, number int, also string) {
		name := Name{later.Run, later.Aggregator, number}.file()
		absent = append(absent, run.LostFile{Name: name, Cause: fmt.Errorf("%s: it is not there, though %s is%s", name, later.file(), also)})
	}
	all := sequencesOf(files, lost)
	for _, s := range all {
		if s.names[0].Sequence > 0 {
			if i := slices.IndexFunc(all, s.isPrecededBy); i >= 0 {
				report(s.names[0], 0, ", and so is "+all[i].names[0].file())
			}
		}
		for i, name := range s.names[1:] {
			if next := s.names[i].Sequence + 1; name.Sequence > next {
				report(name, next, "")
			}
		}
	}
	return absent
}

// isPrecededBy reports whether other has the start of the same run, with trains that may be earlier.
func (s *sequence) isPrecededBy(other *sequence) bool {
	_, own, _ := strings.Cut(s.names[0].Run, "-")
	_, others, _ := strings.Cut(other.names[0].Run, "-")
	return own == others && other.names[0].Sequence == 0 && (other.startLost || other.firstTrain < s.firstTrain)
}

func (n Name) file() string { return fmt.Sprintf("%s-%s-S%05d.h5", n.Run, n.Aggregator, n.Sequence) }
