package usage

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"runfs/internal/names"
)

const (
	mostLines   = 1000
	longestLine = 2000
	// A repeat is dropped if it is among this many latest lines, and this young.
	repeatsSearched = 32
	repeatWindow    = 10 * time.Second
)

// Log keeps the latest errors. It may be used as its zero value.
type Log struct {
	mu     sync.Mutex
	lines  []line
	counts map[UID]int // of the lines
}

type line struct {
	time       time.Time
	user       UID
	text, told string
}

// Add keeps an error, unless it is a repeat. told is as much of the text as its user may know.
func (l *Log) Add(user UID, text, told string) (isNew bool) {
	added := line{time.Now(), user, tidy(text), tidy(told)}
	if added.told == added.text {
		added.told = added.text // one copy
	}
	isRepeat := func(old line) bool {
		return old.user == user && old.text == added.text && added.time.Sub(old.time) < repeatWindow
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(l.lines[max(0, len(l.lines)-repeatsSearched):], isRepeat) {
		return false
	}
	if l.counts == nil {
		l.counts = map[UID]int{}
	}
	l.lines = append(l.lines, added)
	l.counts[user]++
	if len(l.lines) > mostLines {
		l.dropOne()
	}
	return true
}

func tidy(text string) string { return names.Clip(names.Printable(text), longestLine) }

// dropOne takes the oldest line of whoever has most, so that one user's loop does not wipe out the others' causes.
func (l *Log) dropOne() {
	most := 0
	for _, count := range l.counts {
		most = max(most, count)
	}
	i := slices.IndexFunc(l.lines, func(old line) bool { return l.counts[old.user] == most })
	user := l.lines[i].user
	l.counts[user]--
	if most == 1 {
		delete(l.counts, user)
	}
	l.lines = slices.Delete(l.lines, i, i+1)
}

// Text is what one user is told of their own errors. For Anyone it is all of everyone's.
func (l *Log) Text(user UID) (text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.lines {
		if user != Anyone && user != e.user {
			continue
		}
		text = e.time.UTC().AppendFormat(text, time.RFC3339)
		switch {
		case user != Anyone:
			text = fmt.Appendln(text, "", e.told)
		case e.user != Anyone:
			text = fmt.Appendf(text, " uid=%d %s\n", e.user, e.text)
		default:
			text = fmt.Appendln(text, "", e.text)
		}
	}
	return text
}
