package aliases

import (
	"slices"
	"strings"
	"testing"
)

const someViews = "\ufeff# ours\r\n" +
	"Spot_2: sources/A/B:out/data.x/@roi=0:4,2:\r\n" +
	"bright: @where=state,it's/aliases/spot-2  # no quotes\r\n" +
	"quoted: “@index=0/aliases/x”\r\n" +
	"pair: [A/B, key]\r\n" +
	"open:\r\n" +
	"twice: aliases/x\r\n" +
	"twice: aliases/y\r\n"

func TestViewsThatAreNotUnderstoodKeepTheirNames(t *testing.T) {
	found, problems, _ := ParseViews("v", []byte(someViews))
	want := []View{
		{"spot-2", "sources/A/B:out/data.x/@roi=0:4,2:", "v", 2}, {"bright", "@where=state,it's/aliases/spot-2", "v", 3},
		{"quoted", "@index=0/aliases/x", "v", 4}, {"pair", "", "v", 5}, {"open", "", "v", 6}, {"twice", "", "v", 7},
	}
	if !slices.Equal(found, want) {
		t.Errorf("got %v, want %v", found, want)
	}
	if len(problems) != 3 || !strings.HasPrefix(problems[0], "v: line 5:") || !strings.HasPrefix(problems[1], "v: line 6:") || !strings.HasPrefix(problems[2], "v: line 8:") {
		t.Errorf("the problems are %q", problems)
	}
}

func FuzzParseViews(f *testing.F) {
	f.Add(someViews)
	f.Fuzz(func(t *testing.T, text string) {
		found, problems, _ := ParseViews("v", []byte(text))
		seen := map[string]bool{}
		for _, view := range found {
			if seen[view.Name] || view.Name == "" || strings.Contains(view.Name, "/") || view.Path == "" && len(problems) == 0 {
				t.Fatalf("%+v, with the problems %q", view, problems)
			}
			seen[view.Name] = true
		}
	})
}
