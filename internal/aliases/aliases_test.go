package aliases

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var samples = map[string]string{
	"a.yml": `# Größe in µJ
xgm: SA1/DOOCS/MAIN:output
Sample_X: [SPB/MOTOR/X, actualPosition.value]
SA1/DOOCS/MAIN:output:
  trace: data.intensityTD
`,
	"a.json": `{
"xgm": "SA1/DOOCS/MAIN:output",
"Sample_X": ["SPB/MOTOR/X", "actualPosition.value"],

"SA1/DOOCS/MAIN:output": {  "trace": "data.intensityTD"}}
`,
	"a.toml": `# Größe in µJ
xgm = "SA1/DOOCS/MAIN:output"
Sample_X = ["SPB/MOTOR/X", "actualPosition.value"]
["SA1/DOOCS/MAIN:output"]
  trace = "data.intensityTD"
`,
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func asUTF16(mark string, firstShift, secondShift int) func(string) string {
	return func(text string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(mark + text)) {
			out = append(out, byte(unit>>firstShift), byte(unit>>secondShift))
		}
		return string(out)
	}
}

var inAnyOrder = cmpopts.SortSlices(func(a, b Alias) bool { return a.Name < b.Name })

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []Alias{
		{"xgm", "SA1/DOOCS/MAIN:output", "", 2},
		{"sample-x", "SPB/MOTOR/X", "actualPosition.value", 3},
		{"trace", "SA1/DOOCS/MAIN:output", "data.intensityTD", 5},
	}
	for variant, save := range map[string]func(string) string{
		"plain":           replacing(),
		"BOM":             func(text string) string { return "\ufeff" + text },
		"no last newline": strings.TrimSpace,
		"CRLF":            replacing("\n", "\r\n"),
		"CR":              replacing("\n", "\r"),
		"tabs":            replacing("  ", "\t", ": ", ":\t"),
		"trailing blanks": replacing("\n", " \t\n"),
		"no-break spaces": replacing(" ", "\u00a0"),
		"curly quotes":    replacing(`"SPB/MOTOR/X"`, "“SPB/MOTOR/X”", "[SPB/MOTOR/X", "[‘SPB/MOTOR/X’"),
		"capitals":        replacing("xgm", "XGM"),
		"UTF-16LE":        asUTF16("\ufeff", 0, 8),
		"UTF-16BE":        asUTF16("\ufeff", 8, 0),
	} {
		for name, text := range samples {
			found, problems, _ := Parse(strings.ToUpper(name), []byte(save(text)))
			if diff := cmp.Diff(want, found, inAnyOrder, cmpopts.IgnoreFields(Alias{}, "Line")); diff != "" || problems != nil {
				t.Errorf("%s, %s: %q\n%s", name, variant, problems, diff)
			}
		}
	}
}

var problemForm = regexp.MustCompile(`^a\.\w+: (?:line ([1-9]\d*): )?.`)

// outline is the aliases as name=source,key and then the lines with problems, as !line.
func outline(t *testing.T, name, text string) string {
	t.Helper()
	found, problems, _ := Parse(name, []byte(text))
	var words []string
	for _, alias := range found {
		words = append(words, strings.TrimSuffix(alias.Name+"="+alias.Source+","+alias.Key, ","))
	}
	for _, line := range problems {
		match := problemForm.FindStringSubmatch(line)
		if match == nil {
			t.Fatalf("problem %q does not name the file", line)
		}
		words = append(words, "!"+match[1])
	}
	return strings.Join(words, " ")
}

func TestItems(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"yml", "", ""},
		{"yml", "---\n# nothing yet\n", ""},
		{"yml", "no: A\n010: B\n1.50: C\nnull: D\nOn: [E, 007]", "no=A 010=B 1.50=C null=D on=E,007"},
		{"yml", "'a': \" A:out \"\nb:\n- B\n- k", "a=A:out b=B,k"},
		{"yml", "a: &s A\nb: [*s, k]\n*s :\n  c: k", "a=A b=A,k c=A,k"},
		{"yml", "a: A\n---\nb: B", "a=A b=B"},
		{"yml", "S:\n  a: k\nS:\n  b: l", "a=S,k b=S,l"},
		{"yml", "a_b: A\nA-B: A", "a-b=A"},
		{"yml", "a_b: A\nc: C\nA-B: B\na-b: A", "c=C !3"},
		{"yml", "a: A\nS:\n  a: k", "!3"},
		{"yml", "a:\nb: 42\nc: [C]\nd: [D, k, l]\ne: [E, [k]]\nf: ''\ng: G, k\nh: H", "h=H !1 !2 !3 !4 !5 !6 !7"},
		{"yml", "S/T/U: a\n'': B\nS:\n  c: [k]\n  d:\n  e: k\n  <<: {f: k}", "e=S,k !1 !2 !4 !5 !7"},
		{"yml", "- a\n- b", "!1"},
		// A syntax error rejects the file, at the line that its parser gives.
		{"yml", "a: A\nb: [B, k\nc: C", "!1"},
		{"yml", "a: A\nb: B\n  c: C", "!3"},
		{"yml", "a: A\nb: *nowhere", "!"},
		{"yml", "a: A\nb:\n---\nc: 'C", "!4"},
		{"yml", "S:\n\ta: k\n\tb: l", "a=S,k b=S,l"},
		{"toml", "[S]\na = 'k'\n[T/U]\nb = 'k'", "!3"},
		{"toml", "a = 'A'\nb = B", "!2"},
		{"toml", "a = 'A'\na = 'B'", "!2"},
		{"toml", "[S]\na = 'k'\n[T.u]\nb = 'k'\n[[V]]\nc = 'k'", "a=S,k ! !"},
		{"toml", "'S/T'.a = 'k'\nU = {b = 'k', c.d = 'l'}\n1 = 'A'\ne = 5", "1=A a=S/T,k b=U,k ! !"},
		{"toml", "a = [\n 'A', # [1]\n 'k',\n]\nb = \"\"\"\nB\"\"\"\nd = ['D', 7]", "a=A,k b=B d=D,7"},
		{"json", "", ""},
		{"json", "\n[1]", "!2"},
		{"json", `{"a": "A",` + "\n" + `"a": "B"}`, "!2"},
		{"json", `{"a": null, "b": 1, "c": [[1, {}], "k"], "S": {"d": {"e": []}, "f": "k"}, "g": "G"}`, "f=S,k g=G !1 !1 !1 !1"},
		{"json", "{\"a\": \"A\",\n\"b\": \"B\",\n}", "!3"},
		{"json", "{\"a\": \"A\",\n\"b\": [\"B\"\n", "!2"},
		{"json", "{\"a\": \"A\"}\n{\"b\": \"B\"}", "!2"},
	} {
		if got := outline(t, "a."+c.format, c.text); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.format, c.text, got, c.want)
		}
	}
}

func TestInvalidBytesSpoilOnlyTheirAliases(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"yml", "höhe: A\n# in \xb5m", "höhe=A !2"},
		{"yml", "\ufeffhöhe: A\n# in \xb5m", "höhe=A !2"},
		{"yml", "h\xf6he: A\nb: [B, \xb5]\nS\xb5:\n  c: k\nT:\n  größe: k", "größe=T,k !1 !1 !2 !4"},
		{"toml", "'höhe' = 'A' # \xb5m\nb = '\xb5'\nc = 'C'", "c=C höhe=A ! !1"},
		{"json", "{\"höhe\": \"A\",\n\"\xb5\": \"B\", \"c\": \"C\"}", "höhe=A c=C !2 !2"},
	} {
		if got := outline(t, "a."+c.format, c.text); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.format, c.text, got, c.want)
		}
	}
	for name, text := range samples {
		found, problems, _ := Parse(name, []byte(asUTF16("", 0, 8)(text)))
		if len(found) > 0 || !strings.Contains(problems[0], "save the file as UTF-8") {
			t.Errorf("%s in UTF-16 without a mark: %v, %q", name, found, problems)
		}
	}
}

func TestHostileFilesAreBounded(t *testing.T) {
	var laughs, wide strings.Builder
	laughs.WriteString("l0: &l0 [x, x, x]\n")
	for i := range 60 {
		fmt.Fprintf(&laughs, "l%d: &l%[1]d [*l%d, *l%[2]d, *l%[2]d]\n", i+1, i)
	}
	wide.WriteString("S: &m\n" + strings.Repeat("  a: k\n", 20_000) + strings.Repeat("S: *m\n", 20_000))
	for name, c := range map[string]struct{ file, text string }{
		"laughs":      {"a.yml", laughs.String()},
		"wide":        {"a.yml", wide.String()},
		"cycle":       {"a.yml", "S: &m {a: *m}"},
		"all broken":  {"a.yml", strings.Repeat("a: [\n", 100_000)},
		"deep YAML":   {"a.yml", "a: " + strings.Repeat("[", 500_000)},
		"deep JSON":   {"a.json", `{"a":` + strings.Repeat("[", 500_000)},
		"deep TOML":   {"a.toml", "a = " + strings.Repeat("[", 500_000)},
		"broken TOML": {"a.toml", strings.Repeat("a = b\n", 100_000)},
	} {
		found, problems, _ := Parse(c.file, []byte(c.text))
		if len(found) > 1 || len(problems) == 0 || len(problems) > maxProblems+1 {
			t.Errorf("%s: %d aliases and %d problems", name, len(found), len(problems))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Add("S: &m\n  a: 'k\n T:\n- *m")
	f.Fuzz(func(t *testing.T, text string) {
		for name := range samples {
			outline(t, name, text)
			found, _, _ := Parse(name, []byte(text))
			seen := map[string]bool{"": true}
			for _, alias := range found {
				if seen[alias.Name] || strings.ContainsAny(alias.Name, "/_\x00\ufffd") || alias.Source == "" {
					t.Errorf("%s: bad alias %+v", name, alias)
				}
				seen[alias.Name] = true
			}
		}
	})
}
