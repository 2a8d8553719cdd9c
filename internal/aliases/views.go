package aliases

import (
	"regexp"
	"slices"
	"strings"
)

const viewForms = "write NAME: PATH, with the path of a key from the run's folder"

// View is a name for the path of a key.
type View struct {
	Name string // as in Alias
	Path string // empty if its item is not understood
	File string
	Line int
}

// YAML takes no plain value that starts with @ or ends in a colon, as paths do.
var needsQuotes = regexp.MustCompile(`^([^#:]+:[ \t]+)(@.*?|[^\s"'#].*?:)([ \t]+#.*|[ \t]*)$`)

// ParseViews is Parse for a views.yml. An item that is not understood keeps its name, so that
// a view from a later file cannot pass for it.
func ParseViews(fileName string, data []byte) (found []View, problems []string, rejected Rejections) {
	c := collector{forms: viewForms}
	lines := strings.Split(c.decode(data), "\n")
	for i, line := range lines {
		if parts := needsQuotes.FindStringSubmatch(line); parts != nil {
			lines[i] = parts[1] + "'" + strings.ReplaceAll(parts[2], "'", "''") + "'"
		}
	}
	items, problems, rejected := c.parse(fileName, strings.Join(lines, "\n"), c.readYAML)
	if rejected != nil {
		return nil, problems, rejected
	}
	seen := map[string]bool{}
	for _, item := range slices.Concat(items, c.named) {
		if item.Key != "" {
			c.problem(item.Line, "%s is no view: %s", quote(item.Name), viewForms)
		} else if !seen[item.Name] && isAliasName(item.Name) {
			found, seen[item.Name] = append(found, View{item.Name, item.Source, fileName, item.Line}), true
		}
	}
	slices.SortStableFunc(found, func(a, b View) int { return a.Line - b.Line })
	return found, c.report(fileName), nil
}
