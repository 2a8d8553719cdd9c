package aliases

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// readJSON takes the items one by one, which keeps their lines and their repeated names.
func (c *collector) readJSON(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	// Unlike a Decoder, Unmarshal says exactly where it stopped.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(0, syntax.Offset-1)], "\n"), syntax)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	line, counted := 1, int64(0)
	token := func() json.Token {
		next, _ := decoder.Token() // the text is valid
		line += strings.Count(text[counted:decoder.InputOffset()], "\n")
		counted = decoder.InputOffset()
		return next
	}
	if token() != json.Delim('{') {
		return fmt.Errorf(`line %d: not an object such as {"ALIAS": "SOURCE"}`, line)
	}
	for decoder.More() {
		var value any
		name := token()
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		c.add(line, fmt.Sprint(name), value)
	}
	return nil
}
