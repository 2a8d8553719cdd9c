package selector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostSuggested = 3

// meant is for words that people try, where the nearest spelling would mislead.
var meant = map[string]string{
	"train": "@id keeps trains by ID, and @index by position",
	"frame": "@entries keeps frames by their position in each train",
	"crop":  "@roi keeps a region",
	"slice": "@roi indexes values, and @index trains",
	"std":   "the spread is the file stats/std.npy",
}

// suggest names the selectors that are nearest to an unknown one. Of those equally near, the ones that fit the place come first.
func suggest(typed string, place Places) string {
	typed = strings.ToLower(typed)
	if hint, ok := meant[strings.TrimSuffix(typed, "s")]; ok {
		return hint
	}
	type candidate struct {
		name             string
		distance, misfit int
	}
	var near []candidate
	for _, row := range Table {
		c := candidate{name: "@" + row.Name, distance: distance(typed, row.Name)}
		if row.Places&place == 0 {
			c.misfit = 1
		}
		if c.distance <= (len(typed)+1)/2 {
			near = append(near, c)
		}
	}
	if len(near) == 0 {
		return "'runfs help selectors' lists them, and the file @help those that work in a folder"
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, a.misfit-b.misfit) })
	var names []string
	for _, c := range near[:min(len(near), mostSuggested)] {
		if c.distance == near[0].distance {
			names = append(names, c.name)
		}
	}
	return "did you mean " + strings.Join(names, " or ") + "?"
}

// distance is the edit distance, but at most 1 for letters out of order, for a name that is cut
// short or goes on, and for another ending, as in "entry".
func distance(typed, name string) int {
	edits := levenshtein.ComputeDistance(typed, name)
	sorted := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	common := 0
	for common < min(len(typed), len(name)) && typed[common] == name[common] {
		common++
	}
	sameStem := common >= 3 && (common == len(name) || common == len(typed) || common >= 4 && common == len(typed)-1)
	if sameStem || slices.Equal(sorted(typed), sorted(name)) {
		return min(edits, 1)
	}
	return edits
}
