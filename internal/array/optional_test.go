package array

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// probe has every optional interface, and notes which were asked.
type probe struct {
	header
	asked map[string]bool
}

func (p probe) Read(_ context.Context, _ int64, dst []byte) error { clear(dst); return nil }
func (p probe) Density() float64                                  { return 1 }
func (p probe) Chunks() Chunks                                    { p.asked["Chunked"] = true; return wholeEntries(p) }

func (p probe) Slice(region Region) Array {
	p.asked["Slicer"] = true
	return probe{header{p.dtype, region.Shape()}, p.asked}
}

func (p probe) Next(_ context.Context, first int64, hole bool) (int64, error) {
	p.asked["Sparse"] = true
	return NextWithoutHoles(p, first, hole), nil
}

func (p probe) Alike(context.Context, int64) (int64, bool, error) {
	p.asked["Uniform"] = true
	return Len(p), true, nil
}

func (p probe) Extents(_ context.Context, first, count int64) ([]Extent, bool) {
	p.asked["Verbatim"] = true
	return []Extent{{bytes.NewReader(nil), first, count}}, true
}

func (p probe) Items(context.Context, int64, []Item) error { p.asked["Variable"] = true; return nil }
func (p probe) UsedRows(context.Context) (int64, error)    { p.asked["Trimmer"] = true; return 0, nil }

func (p probe) EachUnpadded(context.Context, int64, int64, func(*DType, []byte)) error {
	p.asked["Padded"] = true
	return nil
}

// optional asks an array through each optional interface. What it answers does not matter here.
var optional = map[string]func(context.Context, Array){
	"Sparse":   func(ctx context.Context, a Array) { _, _ = Next(ctx, a, 0, true) },
	"Uniform":  func(ctx context.Context, a Array) { _, _, _ = Alike(ctx, a, 0) },
	"Chunked":  func(_ context.Context, a Array) { ChunksOf(a) },
	"Verbatim": func(ctx context.Context, a Array) { Extents(ctx, a, 0, 1) },
	"Variable": func(ctx context.Context, a Array) { _ = Items(ctx, a, 0, make([]Item, 1)) },
	"Trimmer":  func(ctx context.Context, a Array) { _, _ = UsedRows(ctx, a) },
	"Padded":   func(ctx context.Context, a Array) { _ = Each(ctx, a, 0, 1, func(*DType, []byte) {}) },
	"Slicer": func(ctx context.Context, a Array) {
		region := Whole(a.Shape())
		region[len(region)-1].Count--
		_ = Slice(a, region).Read(ctx, 0, make([]byte, a.DType().Size))
	},
}

// Why combinators do not hand an interface on. None hands on Padded, which is put on last, for one file.
const (
	computes   = "Verbatim Variable "                               // its values are new numbers
	changesAll = "Sparse "                                          // a zero may become something else
	moves      = "Trimmer "                                         // its last rows are not those that were stored
	scatters   = "Sparse Uniform Verbatim Variable Trimmer Chunked" // neighbours in it need not be neighbours in its source
)

type adjacentRows struct{}

func (adjacentRows) Stretch(entry int64) Stretch {
	return Stretch{Row: entry, Step: 1, Count: 2 - entry}
}
func (adjacentRows) RowsFrom(int64, []int64) int { return 0 }

func noGaps(a Array) Array { return Constant(Boolean, a.Shape(), []byte{0}) }

var combinators = map[string]struct {
	wrap  func(Array) Array
	drops string
}{
	"Reshape":       {func(a Array) Array { return Reshape(a, append([]int64{1}, a.Shape()...)) }, moves},
	"Unfold":        {func(a Array) Array { return Unfold(a, 0) }, moves},
	"Stack":         {func(a Array) Array { return Stack([]Array{a, a}) }, moves + "Variable"}, // detectors have only numbers
	"Concat":        {func(a Array) Array { return Concat([]Array{a, a}) }, moves},
	"Take":          {func(a Array) Array { return Take(a, 2, adjacentRows{}.Stretch) }, moves},
	"TakeScattered": {func(a Array) Array { return TakeScattered(a, 2, adjacentRows{}) }, moves},
	"Slice":         {func(a Array) Array { return Slice(a, slices.Concat(Region{{Step: 1, Count: 1}}, Whole(a.Shape()[1:]))) }, ""},
	"SliceEntries":  {func(a Array) Array { return SliceEntries(a, Region{{Step: 1, Count: 1}, {Step: 1, Count: 2}}) }, ""},
	"Slice that is not handed on": {
		func(a Array) Array { return Slice(Reshape(a, []int64{Len(a)}), Region{{Step: 2, Count: 4}}) },
		moves + "Uniform Verbatim Slicer", // its elements may lie far apart
	},
	"Fill":      {func(a Array) Array { return Fill(a, noGaps(a), make([]byte, 8)) }, "Variable Trimmer"}, // its element is a number
	"Convert":   {func(a Array) Array { return Convert(a, Float64) }, computes},
	"Scale":     {func(a Array) Array { return Scale(a, 2) }, computes},
	"Unpack":    {func(a Array) Array { return Unpack(a, NoPacking, Marking{Type: Int64}) }, computes + changesAll},
	"Map":       {func(a Array) Array { return Map(a, Boolean, func(_, _ []byte) {}) }, computes + changesAll + moves},
	"ToNaN":     {func(a Array) Array { return ToNaN(a, make([]byte, 8)) }, computes + changesAll + moves},
	"Levels":    {func(a Array) Array { return Levels(a, 0, 1, Uint64) }, computes + changesAll + moves},
	"NoRows":    {NoRows, computes + changesAll + moves},
	"Zip":       {func(a Array) Array { return Zip(a, Plus, Constant(Float64, nil, make([]byte, 8))) }, computes + changesAll + moves},
	"Either":    {func(a Array) Array { return Either(Convert(a, Boolean), noGaps(a)) }, computes + changesAll + moves},
	"Recent":    {Recent, "Sparse Uniform Verbatim Variable Trimmer Slicer"}, // it is read one element at a time
	"Transpose": {Transpose, scatters},
	"Broadcast": {func(a Array) Array { return Broadcast(a, append([]int64{2}, a.Shape()...)) }, scatters},
	"Lookup":    {func(a Array) Array { return Lookup(a, Constant(Int64, []int64{2}, make([]byte, 8))) }, scatters},
}

func TestEveryCombinatorHandsOnEachOptionalInterfaceOrSaysWhyNot(t *testing.T) {
	for name, combinator := range combinators {
		for kind, ask := range optional {
			source := probe{header{Int64, []int64{2, 2, shortestExtent}}, map[string]bool{}}
			wrapped := combinator.wrap(source)
			clear(source.asked)
			ask(t.Context(), wrapped)
			_, isProbe := wrapped.(probe)
			want := isProbe || kind != "Padded" && !slices.Contains(strings.Fields(combinator.drops), kind)
			if source.asked[kind] != want {
				t.Errorf("%s hands %s on: %t", name, kind, source.asked[kind])
			}
		}
	}
}

func TestNoCombinatorOrOptionalInterfaceIsUntested(t *testing.T) {
	notOfArrays := []string{"Array", "Parts", "Blamer", "Scattered", "Real", "Filler"} // the last is a shortcut, which none hands on
	hasArray := func(fields *ast.FieldList) bool {
		return fields != nil && slices.ContainsFunc(fields.List, func(f *ast.Field) bool {
			return strings.TrimPrefix(types.ExprString(f.Type), "[]") == "Array"
		})
	}
	names, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil && n.Name.IsExported() && hasArray(n.Type.Params) && hasArray(n.Type.Results) && combinators[n.Name.Name].wrap == nil {
					t.Errorf("combinators lacks %s", n.Name)
				}
			case *ast.TypeSpec:
				if _, is := n.Type.(*ast.InterfaceType); is && optional[n.Name.Name] == nil && !slices.Contains(notOfArrays, n.Name.Name) {
					t.Errorf("optional lacks %s", n.Name)
				}
			}
		}
	}
}
