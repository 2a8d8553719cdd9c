package cbf

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"runfs/internal/diffraction"
	"runfs/internal/fault"
	"runfs/internal/quantity"
	"runfs/internal/usertext"
)

// MaxYAMLBytes is the size of the largest header file that is read.
const MaxYAMLBytes = 64 << 10

// ParseYAML reads a user's header file, which maps the names of lines to their values.
func ParseYAML(name string, data []byte) (diffraction.Experiment, error) {
	if len(data) > MaxYAMLBytes {
		return diffraction.Experiment{}, fault.New(fault.ErrTooLarge, "%s: a header file may have at most 64 KiB", name)
	}
	var document, further yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(usertext.Decode(data)))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return diffraction.Experiment{}, fault.New(fault.ErrInvalid, "%s: %v", name, err)
	}
	err := decoder.Decode(&further)
	alone := errors.Is(err, io.EOF) || err == nil && further.Content[0].Tag == "!!null"
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode || !alone {
		return diffraction.Experiment{}, fault.New(fault.ErrInvalid, "%s: it must be one list of lines such as \"Wavelength: 1.3 A\"", name)
	}
	e := diffraction.New()
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if err := parseLine(&e, pair[0].Value, pair[1]); err != nil {
			return diffraction.Experiment{}, fault.New(fault.ErrInvalid, "%s, line %d: %.40q: %v", name, pair[0].Line, pair[0].Value, err)
		}
	}
	return e, nil
}

func parseLine(e *diffraction.Experiment, key string, value *yaml.Node) error {
	lines := slices.Concat([]diffraction.Line{diffraction.Detector, diffraction.Time, diffraction.SensorMaterial}, diffraction.Measured(), verbatim)
	i := slices.IndexFunc(lines, func(line diffraction.Line) bool { return strings.EqualFold(string(line), key) })
	if i < 0 {
		return fmt.Errorf("there is no such line; there are %v", lines)
	}
	line, text := lines[i], textOf(value)
	unit, measured := line.Unit()
	switch {
	case e.Has(line):
		return errors.New("it is given twice")
	case text == "":
		return errors.New("it has no value")
	case measured:
		values, err := parseNumbers(text, unit)
		if err != nil {
			return err
		}
		return e.Set(line, values...)
	case line == diffraction.Time:
		var ok bool
		if e.Start, ok = diffraction.ParseTime(text); !ok {
			return fmt.Errorf("%.40q is not a time such as 2024-05-17T14:30:00", text)
		}
	case line == diffraction.SensorMaterial && sensors[strings.ToLower(text)] == "":
		return fmt.Errorf("%.40q is not Si, CdTe or GaAs", text)
	case line != diffraction.Detector && plain(text) != strings.Join(strings.Fields(text), " "):
		return fmt.Errorf("it may have up to %d ASCII letters, digits and .,/()+=-", maxText)
	default:
		e.Texts[line] = text
	}
	return nil
}

// textOf is a scalar, or a list of them with commas. It is empty for anything else.
func textOf(node *yaml.Node) string {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var texts []string
	for _, item := range items {
		if item.Kind == yaml.AliasNode {
			item = item.Alias
		}
		if item.Kind != yaml.ScalarNode || item.Tag == "!!null" {
			return ""
		}
		texts = append(texts, item.Value)
	}
	return strings.TrimSpace(strings.Join(texts, ", "))
}

var (
	separator      = regexp.MustCompile(`,|\s[x×]\s`)
	decimalComma   = regexp.MustCompile(`^\d+,\d`)
	numberWithUnit = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[\s\p{Zs}]*(.*)$`)
)

// parseNumbers reads "1.3", "150 mm", "(10, 20) pixels" or "75e-6 m x 75e-6 m". A number without a unit has
// that of the next one, or else the line's own.
func parseNumbers(text string, unit quantity.Unit) ([]float64, error) {
	parts := separator.Split(strings.NewReplacer("(", "", ")", "").Replace(text), -1)
	if len(parts) > 1 && unit != quantity.Pixel && decimalComma.MatchString(text) {
		return nil, fmt.Errorf("%.40q is unclear: write decimals with a point, and a space after a comma", text)
	}
	values, factor := make([]float64, len(parts)), 1.0
	for i, part := range slices.Backward(parts) {
		match := numberWithUnit.FindStringSubmatch(strings.TrimSpace(part))
		if match == nil {
			return nil, fmt.Errorf("%.40q is not a number", part)
		}
		x, err := strconv.ParseFloat(match[1], 64)
		if err == nil && match[2] != "" {
			factor, err = unit.Per(match[2])
		}
		if err != nil {
			return nil, err
		}
		values[i] = x * factor
	}
	return values, nil
}
