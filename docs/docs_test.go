// Package docs_test holds the manual to what runfs does.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"runfs/internal/mounttest"
)

func TestMain(m *testing.M) { mounttest.Main(m) }

var (
	fence        = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	prompt       = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	optionalTool = regexp.MustCompile(`\b(getfattr|gnuplot|jq|python3?)\b`)
)

// pages returns the text of each page, by its path from this folder.
func pages(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, name := range append(names, "../README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

// A console block has lines "$ command", each followed by what it prints on either stream.
// Its commands share a shell, which starts in a mount of the demo.
// That has ~/inputs as its inputs folder, and ~/runfs is this repository.
func TestConsoleBlocks(t *testing.T) {
	root, inputs := mounttest.Mountpoint(t), t.TempDir()
	mount := mounttest.Serve(t, root, mounttest.Command(t, "demo", "--inputs", inputs, root))
	blocks := 0
	for page, text := range pages(t) {
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if block[1] == "console" {
				blocks++
				t.Run(filepath.Base(page), func(t *testing.T) { runSession(t, mount.Root, inputs, block[2]) })
			}
		}
	}
	if blocks == 0 {
		t.Error("found no console block")
	}
}

func runSession(t *testing.T, folder, inputs, session string) {
	const separator = "\x1e"
	commands, want := prompt.FindAllStringSubmatch(session, -1), prompt.Split(session, -1)
	if want[0] != "" || len(commands) == 0 {
		t.Fatalf("the block does not start with a command:\n%s", session)
	}
	script := `set +eu +o pipefail; exec 2>&1; export HOME=$1 LC_ALL=C.UTF-8 TZ=UTC
		ln -s "$2" ~/inputs; ln -s "$3" ~/runfs
		if [[ $RUNFS_PYTHON ]]; then PATH=$(dirname "$RUNFS_PYTHON"):$PATH; fi
		mark() { local status=$?; printf '` + separator + `'; return $status; }`
	for _, command := range commands {
		needTools(t, command[1])
		script += "\nmark\n" + command[1]
	}
	got := strings.Split(mounttest.Run(t, mounttest.Shell(t, folder, script, t.TempDir(), inputs, mounttest.Path())).Stdout, separator)
	if len(got) != len(want) {
		t.Fatalf("the shell ended early:\n%s", strings.Join(got, "$\n"))
	}
	for i, command := range commands {
		if !matches(got[i+1], want[i+1]) {
			t.Errorf("$ %s\nprints:\n%s\nbut the page has:\n%s", command[1], got[i+1], want[i+1])
		}
	}
}

func needTools(t *testing.T, command string) {
	for _, tool := range optionalTool.FindAllString(command, -1) {
		if !strings.HasPrefix(tool, "python") {
			mounttest.NeedPrograms(t, tool)
		} else if os.Getenv("RUNFS_PYTHON") == "" {
			mounttest.Missing(t, "RUNFS_PYTHON does not name a Python with NumPy")
		}
	}
}

// matches compares lines, less the white space at their ends. A line "..." stands for any lines.
func matches(got, want string) bool {
	var pattern, text strings.Builder
	for line := range strings.Lines(strings.TrimRight(want, "\n")) {
		if line = strings.TrimRight(line, " \n"); line == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line) + `\n`)
		}
	}
	for line := range strings.Lines(strings.TrimRight(got, "\n")) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(text.String())
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		got, want string
		matches   bool
	}{
		{"", "", true},
		{"a \nb", "a\nb\n", true},
		{"a\nb\nc\nd\n", "a\n...\nd\n", true},
		{"a\nd\n", "a\n...\nd\n", true},
		{"a\nb\n", "a\n", false},
		{"a\nb\n", "...\na\n", false},
		{"125\n", "1.5\n", false},
		{"error\n", "", false},
	} {
		if matches(c.got, c.want) != c.matches {
			t.Errorf("matches(%q, %q) is not %v", c.got, c.want, c.matches)
		}
	}
}
