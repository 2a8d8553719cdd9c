package docs_test

import (
	"bytes"
	"image/png"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"runfs/internal/selector"
	"runfs/layout"
	"runfs/testdata/demo"
)

var (
	selectorTable = regexp.MustCompile(`(?m)^\| Selector \|.*\n((?:\|.*\n)+)`)
	selectorName  = regexp.MustCompile("`@(\\w+)")
	ciSteps       = regexp.MustCompile(`(?m)^steps=\((.*)\)$`)
	openedPicture = regexp.MustCompile(`(?m)^xdg-open (\S+)$`)
)

// A selector's place is a row that names it in its first cell, in a table headed "Selector".
func TestEverySelectorHasOnePlace(t *testing.T) {
	places := map[string][]string{}
	for page, text := range pages(t) {
		for _, table := range selectorTable.FindAllStringSubmatch(text, -1) {
			for row := range strings.Lines(table[1]) {
				var names []string
				for _, match := range selectorName.FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
					names = append(names, match[1])
				}
				slices.Sort(names)
				for _, name := range slices.Compact(names) {
					places[name] = append(places[name], page)
				}
			}
		}
	}
	for _, row := range selector.Table {
		if got := places[row.Name]; !slices.Equal(got, []string{"selectors.md"}) {
			t.Errorf("@%s has rows in %v, want one in selectors.md", row.Name, got)
		}
		delete(places, row.Name)
	}
	for name, where := range places {
		t.Errorf("%v: there is no selector @%s", where, name)
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	texts := pages(t)
	_, manual, _ := strings.Cut(texts["../README.md"], "\n## Manual\n")
	for page := range texts {
		if page != "../README.md" && !strings.Contains(manual, "(docs/"+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}

func TestReadmePicturesOpenInTheDemo(t *testing.T) {
	tree, err := layout.OpenFS(demo.Run, "r0042", layout.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	commands := openedPicture.FindAllStringSubmatch(pages(t)["../README.md"], -1)
	if len(commands) == 0 {
		t.Error("the README opens no picture")
	}
	for _, command := range commands {
		data, err := fs.ReadFile(tree.FS(), command[1])
		if err == nil {
			_, err = png.Decode(bytes.NewReader(data))
		}
		if err != nil {
			t.Errorf("%s: %v", command[0], err)
		}
	}
}

// A package is named by its path, or by its last name in the row of a folder above it.
func TestArchitectureNamesEveryPackage(t *testing.T) {
	rows := map[string]string{}
	for row := range strings.Lines(pages(t)["architecture.md"]) {
		if cells := strings.Split(row, "|"); len(cells) > 2 {
			for _, folder := range inlineCode.FindAllString(cells[1], -1) {
				rows[strings.Trim(folder, "`")] = cells[2]
			}
		}
	}
	for _, folder := range packageFolders(t) {
		_, named := rows[folder]
		for above := path.Dir(folder); !named && above != "."; above = path.Dir(above) {
			named = strings.Contains(rows[above], "`"+path.Base(folder)+"`")
		}
		if !named {
			t.Errorf("architecture.md lacks %s", folder)
		}
	}
	for folder := range rows {
		if _, err := os.Stat("../" + folder); err != nil {
			t.Errorf("architecture.md: %v", err)
		}
	}
}

// packageFolders returns the repository's folders that have Go code other than tests.
func packageFolders(t *testing.T) []string {
	t.Helper()
	var folders []string
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			folders = append(folders, path.Dir(name))
		}
		return nil
	})
	if err != nil || len(folders) == 0 {
		t.Fatalf("found no packages: %v", err)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func TestDevelopmentListsEveryStepAndFixtureScript(t *testing.T) {
	run, err := os.ReadFile("../.ci/run")
	if err != nil {
		t.Fatal(err)
	}
	steps := ciSteps.FindSubmatch(run)
	scripts, _ := filepath.Glob("../scripts/fixtures/*.py")
	if steps == nil || len(scripts) == 0 {
		t.Fatal("found no steps, or no fixture scripts")
	}
	page := pages(t)["development.md"]
	for _, name := range append(strings.Fields(string(steps[1])), scripts...) {
		if name = filepath.Base(name); !strings.Contains(page, "`"+name+"`") {
			t.Errorf("development.md lacks %s", name)
		}
	}
}
