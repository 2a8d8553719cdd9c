package layout_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runfs/layout"
	"runfs/testdata/demo"
)

// A treeCase is a line of a cases.jsonl: what EXtra-data, openPMD-api or h5py read at a path.
// scripts/fixtures/cases.py writes them, and says what each field means.
type treeCase struct {
	Sources []string // alone on its line: the tree of the cases that follow
	Path    string

	Array    *arrayCase
	Sparse   *sparseCase
	CSV      *csvCase
	Names    *[]string
	Xattrs   map[string]any
	JSON     any
	Value    *string
	Mentions []string
	Link     string
	Error    string
}

type suite struct {
	sources []string
	cases   []treeCase
}

var quiet = layout.Options{Log: slog.New(slog.DiscardHandler)}

func TestAgreesWithOtherReaders(t *testing.T) {
	for _, folder := range []string{
		"demo", "choosing", "runs", "openpmd", "adios", "bp", "tails", "plain", "field", "reductions", "relating", "binned", "views", "detectors", "marks", "axes", "xgm",
		"demo/more", "joins", "pulses", "energy",
	} {
		for _, s := range loadSuites(t, folder) {
			t.Run(folder+"/"+strings.Join(s.sources, "+"), func(t *testing.T) {
				t.Parallel()
				var sources []string
				for _, source := range s.sources {
					sources = append(sources, filepath.Join("..", "testdata", folder, source))
				}
				options := quiet
				options.Inputs, _ = filepath.Glob(filepath.Join("..", "testdata", folder, "inputs"))
				if folder == "demo" {
					options.Inputs = sources
				}
				tree, err := layout.Open(sources, options)
				if err != nil {
					t.Fatal(err)
				}
				defer tree.Close()
				s.run(t, tree)
			})
		}
	}
}

func TestEmbeddedDemoAgreesWithEXtraData(t *testing.T) {
	tree, err := layout.OpenFS(demo.Run, "r0042", quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	loadSuites(t, "demo")[0].run(t, tree)
}

func loadSuites(t *testing.T, folder string) []suite {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", folder, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var suites []suite
	for line := range bytes.Lines(data) {
		var c treeCase
		if err := decodeJSON(line, &c); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if c.Sources != nil {
			suites = append(suites, suite{sources: c.Sources})
			continue
		}
		last := &suites[len(suites)-1]
		last.cases = append(last.cases, c)
	}
	if len(suites) == 0 {
		t.Fatalf("%s has no cases", folder)
	}
	return suites
}

func (s suite) run(t *testing.T, tree *layout.Tree) {
	for _, c := range s.cases {
		if err := c.check(tree); err != nil {
			t.Errorf("%q: %v", c.Path, err)
		}
	}
}

func (c treeCase) check(tree *layout.Tree) error {
	if c.Error != "" {
		return checkFailure(tree, c.Path, c.Error)
	}
	if c.Link != "" {
		return checkLink(tree, c.Path, c.Link)
	}
	node, err := tree.Follow(c.Path)
	switch {
	case err != nil:
		return err
	case c.Array != nil:
		return c.Array.check(tree, node)
	case c.Sparse != nil:
		return c.Sparse.check(node)
	case c.Names != nil:
		return checkNames(node, *c.Names)
	case c.Xattrs != nil:
		return checkXattrs(node, c.Xattrs)
	}
	text, err := readWhole(node)
	switch {
	case err != nil:
		return err
	case c.CSV != nil:
		return c.CSV.check(text)
	case c.JSON != nil:
		return checkJSON(text, c.JSON)
	case c.Value != nil:
		return sameCell(strings.TrimSpace(string(text)), *c.Value)
	case c.Mentions != nil:
		return checkMentions(string(text), c.Mentions)
	}
	return errors.New("the case expects nothing")
}

func checkFailure(tree *layout.Tree, name, want string) error {
	node, err := tree.Follow(name)
	if err == nil && node.Kind() == layout.Folder {
		_, err = node.List(context.Background())
	} else if err == nil {
		_, err = readWhole(node)
	}
	if errnoName(err) != want {
		return mismatch("error", []any{errnoName(err), err}, want)
	}
	return nil
}

func errnoName(err error) string {
	if err == nil {
		return "none"
	}
	kinds := map[string]error{
		"ENOENT": layout.ErrNotFound, "ENOTDIR": layout.ErrNotFolder, "ELOOP": layout.ErrLoop,
		"EINVAL": layout.ErrInvalid, "ENOTSUP": layout.ErrUnsupported, "ERANGE": layout.ErrRange,
		"EDOM": layout.ErrNotConstant, "ENODATA": layout.ErrNoData, "EFBIG": layout.ErrTooLarge,
		"ESTALE": layout.ErrChanged, "EACCES": layout.ErrDenied, "a wrong size": errWrongSize,
	}
	for name, kind := range kinds {
		if errors.Is(err, kind) {
			return name
		}
	}
	return "EIO"
}

func checkLink(tree *layout.Tree, name, want string) error {
	node, err := tree.Resolve(context.Background(), name)
	if err != nil {
		return err
	}
	if node.Kind() != layout.Symlink || path.IsAbs(node.Target()) {
		return errors.New("not a relative symlink")
	}
	if got := path.Join(path.Dir(name), node.Target()); got != want {
		return mismatch("target", got, want)
	}
	_, err = tree.Follow(name)
	return err
}

func checkNames(folder *layout.Node, want []string) error {
	listing, err := folder.List(context.Background())
	if err != nil {
		return err
	}
	var got []string
	for i := range listing.Len() {
		if name := listing.At(i).Name; !strings.HasPrefix(name, "@") {
			got = append(got, name)
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		return mismatch("names", got, want)
	}
	return nil
}

var errWrongSize = errors.New("the file's size is not the number of bytes read")

// readWhole asks for a byte too many, to see that the file ends where its size says.
func readWhole(file *layout.Node) ([]byte, error) {
	buf := bytes.Repeat([]byte{0xA5}, int(file.Size())+1)
	n, err := file.ReadAtContext(context.Background(), buf, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if int64(n) != file.Size() {
		return nil, errWrongSize
	}
	return buf[:n], nil
}

func decodeJSON(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("not strict JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
