package export

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/layout"
)

// other exports all that a folder lists, but what it shows in two forms only once.
func (w *walker) other(p place) error {
	isMember, err := seriesIn(p)
	if err != nil {
		return err
	}
	return eachEntry(p, func(entry layout.Entry) error {
		switch ending := path.Ext(entry.Name); {
		case entry.Kind == layout.File && (ending == ".npy" || ending == ".raw"):
			return w.arrayFile(p, entry.Name)
		case isMember(entry.Name):
			return nil
		default:
			return w.takeListed(p, entry.Name)
		}
	})
}

// A series' pattern has a prefix, a width and a suffix.
var seriesPattern = regexp.MustCompile(`^(.*?)%(?:0(\d+))?T(.*)$`)

// seriesIn returns a test for the files that a folder also shows together, under their pattern.
func seriesIn(p place) (func(name string) bool, error) {
	var patterns [][]string
	var err error
	if p.watched == nil { // Only folders outside runs and files have series.
		err = eachEntry(p, func(entry layout.Entry) error {
			if parts := seriesPattern.FindStringSubmatch(entry.Name); parts != nil {
				patterns = append(patterns, parts[1:])
			}
			return nil
		})
	}
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(parts []string) bool { return inSeries(name, parts[0], parts[1], parts[2]) })
	}, err
}

func inSeries(name, prefix, width, suffix string) bool {
	rest, starts := strings.CutPrefix(name, prefix)
	digits, ends := strings.CutSuffix(rest, suffix)
	number, err := strconv.ParseUint(digits, 10, 64)
	padding, _ := strconv.Atoi(width) // 0 for any padding
	return starts && ends && err == nil && (padding == 0 || digits == fmt.Sprintf("%0*d", padding, number))
}
