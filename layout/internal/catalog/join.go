package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/selector"
)

const (
	joinSelector = "@join"
	// mostJoined bounds the names that one @join covers, all of which each refresh looks at.
	mostJoined = 2000

	listedRuns = "; name runs as this folder lists them"
)

// joining is the @join that has made a place.
type joining struct {
	selector selector.Selector
	listed   []string // the names that must be runs; none for a range
	refusal  error
}

// IsJoin reports whether only entering the place tells whether it exists.
func (p Place) IsJoin() bool { return p.join != nil }

type joinKey struct {
	folder *Snapshot
	text   string
}

// joined is the place of a @join in a folder. It opens nothing.
func (s *Snapshot) joined(text string) (place Place, ok bool) {
	if name, _, _ := strings.Cut(text, "="); name != joinSelector || s.Run != nil {
		return place, false
	}
	place, _ = cache.Load(s.watch.catalog.cache, cache.Metadata, joinKey{s, text}, func() (Place, int64, error) {
		place := Place{join: &joining{}}
		place.join.refusal = s.fillJoin(&place, text)
		return place, int64(512 + 512*len(place.members)), nil
	})
	return place, true
}

func (s *Snapshot) fillJoin(place *Place, text string) (err error) {
	j := place.join
	if j.selector, err = selector.Parse(text, selector.InRuns); err != nil {
		return err
	}
	covered, isRange := s.joinedNames(j.selector.Argument)
	if len(covered) > mostJoined {
		return fault.New(fault.ErrTooLarge, "%s covers %d names, and the limit is %d", text, len(covered), mostJoined)
	}
	var key strings.Builder
	for i, name := range covered {
		child, ok := s.Child(name)
		switch {
		case !ok || child.IsJoin():
			return j.selector.Invalid(fmt.Errorf("there is no run %q here%s", name, cmp.Or(names.Suggest(name, slices.Sorted(maps.Keys(s.children))), listedRuns)))
		case !isRange && slices.Contains(covered[:i], name):
			return j.selector.Invalid(fmt.Errorf("it names %s twice; leave one out", name))
		}
		for _, m := range child.members {
			m.joinedAs, m.listsFolders = name, false
			place.members = append(place.members, m)
		}
		key.WriteString(child.key)
	}
	place.key = key.String()
	if !isRange {
		j.listed = covered
	}
	if len(covered) == 0 {
		return j.noRun()
	}
	return nil
}

// joinedNames is those that a list has, or those of the folder that lie in a range.
func (s *Snapshot) joinedNames(argument string) (covered []string, isRange bool) {
	first, end, isRange := strings.Cut(names.WithColons(argument), ":")
	if _, isName := s.Child(argument); isName {
		return []string{argument}, false
	}
	if !isRange || strings.Contains(argument, ",") {
		for name := range strings.SplitSeq(argument, ",") {
			if _, isName := s.Child(name); !isName {
				name = names.Unescape(name)
			}
			covered = append(covered, name)
		}
		return covered, false
	}
	first, end = names.Unescape(first), names.Unescape(end)
	for name := range s.children {
		if !precedes(name, first) && (end == "" || end == "end" || precedes(name, end)) {
			covered = append(covered, name)
		}
	}
	slices.SortFunc(covered, names.CompareNumbered)
	return covered, true
}

var leadingZeros = regexp.MustCompile(`(^|\D)0+(\d)`)

// precedes compares numbers as numbers, so that r12 is r0012.
func precedes(name, other string) bool {
	return names.CompareNumbered(leadingZeros.ReplaceAllString(name, "$1$2"), leadingZeros.ReplaceAllString(other, "$1$2")) < 0
}

func (j *joining) noRun() error {
	return j.selector.Invalid(errors.New("no run's name lies in that range, which excludes its end" + listedRuns))
}

// keepRuns leaves a join's snapshot only the members that are runs, or may be.
func (j *joining) keepRuns(s *Snapshot) error {
	var surveys []survey
	var files [][]*openedFile
	isRun := map[string]bool{}
	for i, surveyed := range s.surveys {
		if surveyed.kind == otherFolder || surveyed.kind == singleFile && (s.files[i][0].isPlain() || errors.Is(s.files[i][0].err, errOtherFormat)) {
			continue
		}
		surveyed.entries = nil // a join has no folder of its own
		surveys, files, isRun[surveyed.joinedAs] = append(surveys, surveyed), append(files, s.files[i]), true
	}
	if i := slices.IndexFunc(j.listed, func(name string) bool { return !isRun[name] }); i >= 0 {
		return j.selector.Invalid(fmt.Errorf("%s is not a run", j.listed[i]))
	}
	s.surveys, s.files = surveys, files
	if len(surveys) == 0 {
		return j.noRun()
	}
	return nil
}

// refuseOverlap keeps one of the named runs from hiding another's data.
func (j *joining) refuseOverlap(groups [][]*run.Run) error {
	for _, group := range groups {
		if overlap := run.Overlap(group, func(a, b *run.Run) bool { return a.Name != b.Name }); overlap != "" {
			return fault.New(fault.ErrInvalid, "%s: %s, so they cannot be joined; leave one out", j.selector.Text, overlap)
		}
	}
	return nil
}

// runName is what a run's info.json calls it.
func (m member) runName() string {
	switch {
	case m.joinedAs != "":
		return m.joinedAs
	case m.pattern != nil:
		return m.pattern.String()
	}
	return m.location.Base()
}
