// Package aliases reads EXtra-data's alias files, in YAML, JSON and TOML.
// A syntax error rejects a whole file. An item that parses but makes no sense spoils only itself.
package aliases

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"runfs/internal/names"
	"runfs/internal/usertext"
)

const (
	// MaxFileBytes is the limit for an alias file or a views.yml.
	MaxFileBytes = 1 << 20

	maxProblems    = 100
	maxNameBytes   = 255 // an alias is a file name
	maxTargetBytes = 4096

	aliasForms = "write ALIAS: SOURCE, ALIAS: [SOURCE, KEY], or SOURCE: over lines of ALIAS: KEY"
)

// Alias is a short name for a source, or for one of its keys.
type Alias struct {
	Name, Source, Key string // Name is in lower case, with "-" for "_". Key is empty for a source.
	Line              int    // 0 in TOML
}

// Normal is the name that one typed in any case, or with _ for -, stands for, as in EXtra-data.
func Normal(typed string) string { return strings.ReplaceAll(strings.ToLower(typed), "_", "-") }

// What editors and web pages put in place of plain characters.
var typography = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n",
	"\ufeff", "", "\u200b", "", "\x1a", "",
	"\u00a0", " ", "\u202f", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ",
	"“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'",
)

// Parse returns the file's good aliases, and one line of text for each problem, a rejection too.
// The format goes by the name's ending; any but .json and .toml is YAML.
func Parse(fileName string, data []byte) (found []Alias, problems []string, rejected Rejections) {
	c := collector{forms: aliasForms}
	read := c.readYAML
	switch strings.ToLower(path.Ext(fileName)) {
	case ".json":
		read = c.readJSON
	case ".toml":
		read = c.readTOML
	}
	return c.parse(fileName, c.decode(data), read)
}

func (c *collector) parse(fileName, text string, read func(string) error) ([]Alias, []string, Rejections) {
	undecoded := len(c.problems)
	if err := read(text); err != nil {
		c.problems = c.problems[:undecoded]
		cause := fmt.Sprintf("%s: %v; nothing in this file is used", fileName, err)
		return nil, append(c.report(fileName), cause), reject(cause, text)
	}
	found := c.withoutRepeats()
	return found, c.report(fileName), nil
}

type problem struct {
	line int
	text string
}

type collector struct {
	forms    string // how an item is written
	aliases  []Alias
	problems []problem
	named    []Alias // the items of the top level, whatever became of it
}

func (c *collector) decode(data []byte) string {
	text := typography.Replace(usertext.Decode(data))
	if at := strings.IndexAny(text, "\ufffd\x00"); at >= 0 {
		c.problem(1+strings.Count(text[:at], "\n"), "a byte here is not UTF-8 text: save the file as UTF-8")
	}
	return text
}

func (c *collector) problem(line int, format string, args ...any) {
	c.problems = append(c.problems, problem{line, fmt.Sprintf(format, args...)})
}

// add takes an item of the file's top level, as a decoder gives it.
func (c *collector) add(line int, name string, value any) {
	c.named = append(c.named, Alias{Name: Normal(strings.TrimSpace(name)), Line: line})
	switch v := value.(type) {
	case string:
		if strings.Contains(v, ", ") {
			c.problem(line, "%s: a source and a key go in brackets: [SOURCE, KEY]", quote(name))
		} else {
			c.define(line, name, v)
		}
	case []any:
		if len(v) == 2 {
			c.define(line, name, v...)
		} else {
			c.problem(line, "%s: a list has two names: [SOURCE, KEY]", quote(name))
		}
	case map[string]any:
		for _, alias := range slices.Sorted(maps.Keys(v)) {
			c.define(line, alias, name, v[alias])
		}
	default:
		c.problem(line, "%s names no source: %s", quote(name), c.forms)
	}
}

// define records that typed stands for a source, or a source and a key.
func (c *collector) define(line int, typed string, target ...any) {
	name := Normal(strings.TrimSpace(typed))
	if !isAliasName(name) {
		c.problem(line, "%s cannot be an alias, which is a file name: %s", quote(typed), c.forms)
		return
	}
	var parts [2]string
	for i, part := range target {
		switch part.(type) {
		case nil, []any, map[string]any:
			c.problem(line, "%s needs the name of one source and of one key: %s", quote(typed), c.forms)
			return
		}
		if parts[i] = strings.TrimSpace(fmt.Sprint(part)); !isName(parts[i], maxTargetBytes) {
			c.problem(line, "%s: %s is not the name of a source or key", quote(typed), quote(parts[i]))
			return
		}
	}
	if strings.Contains(name+parts[0]+parts[1], "\ufffd") {
		c.problem(line, "%s is left out, as it holds a byte that is not UTF-8", quote(typed))
		return
	}
	c.aliases = append(c.aliases, Alias{Name: name, Source: parts[0], Key: parts[1], Line: line})
}

func isAliasName(name string) bool { return isName(name, maxNameBytes) && !strings.Contains(name, "/") }

func isName(text string, maxBytes int) bool {
	return text != "" && len(text) <= maxBytes && !strings.ContainsFunc(text, unicode.IsControl)
}

// withoutRepeats keeps one of equal definitions, and none of those that disagree.
func (c *collector) withoutRepeats() []Alias {
	first := map[string]Alias{}
	disputed := map[string]bool{}
	var unique []Alias
	for _, alias := range c.aliases {
		earlier, seen := first[alias.Name]
		if !seen {
			first[alias.Name] = alias
			unique = append(unique, alias)
		} else if earlier.Source != alias.Source || earlier.Key != alias.Key {
			disputed[alias.Name] = true
			c.problem(alias.Line, "%s has two meanings, so neither is used", quote(alias.Name))
		}
	}
	return slices.DeleteFunc(unique, func(alias Alias) bool { return disputed[alias.Name] })
}

func (c *collector) report(fileName string) []string {
	slices.SortStableFunc(c.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	if len(c.problems) > maxProblems {
		c.problems = c.problems[:maxProblems+1]
		c.problems[maxProblems].text = "there are more problems from here on"
	}
	var lines []string
	for _, p := range c.problems {
		if p.line > 0 {
			p.text = fmt.Sprintf("line %d: %s", p.line, p.text)
		}
		lines = append(lines, fileName+": "+p.text)
	}
	return lines
}

func quote(text string) string { return strconv.Quote(names.Clip(text, 80)) }
