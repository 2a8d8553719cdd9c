package aliases

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// readTOML takes the items in the order of their names, since the library keeps no lines.
func (c *collector) readTOML(text string) error {
	var items map[string]any
	err := toml.Unmarshal([]byte(text), &items)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	for _, name := range slices.Sorted(maps.Keys(items)) {
		c.add(0, name, items[name])
	}
	return err
}
