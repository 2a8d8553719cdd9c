package aliases

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// References let a small file repeat a large mapping many times.
const maxNodes = 150_000

// YAML forbids indenting with tabs, but their meaning is plain.
var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

type yamlReader struct {
	*collector
	nodes int
}

func (c *collector) readYAML(text string) error {
	text = indentation.ReplaceAllStringFunc(text, strings.NewReplacer("\t", "        ").Replace)
	r := yamlReader{collector: c}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		switch root := document.Content[0]; {
		case root.ShortTag() == "!!null":
		case root.Kind != yaml.MappingNode:
			return fmt.Errorf("line %d: %s", root.Line, c.forms)
		default:
			r.take(root, nil)
		}
	}
}

// take adds the items of the top level, or those under a source. It works on nodes, which keep
// lines, repeated names, and names as typed: "no" and "010" are neither false nor 8.
func (r *yamlReader) take(mapping, source *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content) && r.nodes <= maxNodes; i += 2 {
		line := mapping.Content[i].Line
		switch name, target := r.follow(mapping.Content[i]), r.follow(mapping.Content[i+1]); {
		case r.nodes > maxNodes:
			r.problem(line, "the file holds too much, so it is not read from here on")
		case name.ShortTag() == "!!merge":
			r.problem(line, "merging with << is not supported: write the aliases out")
		case source != nil:
			r.define(line, name.Value, r.follow(source).Value, scalar(target))
		case target.Kind == yaml.MappingNode:
			r.take(target, name)
		case target.Kind == yaml.SequenceNode:
			list := []any{}
			for _, element := range target.Content[:min(3, len(target.Content))] {
				list = append(list, scalar(r.follow(element)))
			}
			r.add(line, name.Value, list)
		case target.ShortTag() == "!!str":
			r.add(line, name.Value, target.Value)
		default:
			r.add(line, name.Value, nil)
		}
	}
}

// follow resolves a reference. It counts long text as several nodes, since references repeat that too.
func (r *yamlReader) follow(node *yaml.Node) *yaml.Node {
	node = cmp.Or(node.Alias, node)
	r.nodes += 1 + len(node.Value)/maxNameBytes
	return node
}

func scalar(node *yaml.Node) any {
	if node.Kind != yaml.ScalarNode || node.ShortTag() == "!!null" {
		return nil
	}
	return node.Value
}
