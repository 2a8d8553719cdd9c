package export

import (
	"fmt"
	"strings"
	"sync"
)

// notes groups paths under what happened to them, since one cause may touch thousands.
type notes struct {
	mu     sync.Mutex
	groups []*noteGroup
}

type noteGroup struct {
	text     string
	count    int
	examples []string
}

const (
	fewExamples = 3
	allExamples = int(^uint(0) >> 1)
)

// add keeps up to limit paths for each text.
func (n *notes) add(text, path string, limit int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	group := n.find(text)
	group.count++
	if len(group.examples) < limit {
		group.examples = append(group.examples, path)
	}
}

func (n *notes) find(text string) *noteGroup {
	for _, group := range n.groups {
		if group.text == text {
			return group
		}
	}
	group := &noteGroup{text: text}
	n.groups = append(n.groups, group)
	return group
}

func (n *notes) lines() []string {
	var lines []string
	for _, group := range n.groups {
		line := group.text
		if len(group.examples) > 0 {
			line += ": " + strings.Join(group.examples, ", ")
			if more := group.count - len(group.examples); more > 0 {
				line += fmt.Sprintf(" and %d more", more)
			}
		}
		lines = append(lines, line)
	}
	return lines
}
