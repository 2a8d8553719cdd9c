package selector

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

const anywhere = overTrains | InDataset

var invalid = []string{
	"@id", "@id=", "@id=-1", "@id=1.5", "@id=1:2:0", "@id=1,2:3", "@index=a", "@index=::-1", "@index=1:2:3:4", "@index=1,",
	"@index=99999999999999999999", "@valid=1", "@parts=0", "@parts=2,parts=3", "@parts=2,x=1", "@trains_per_part=-1",
	"@require=A,b,c", "@require=A,", "@roi=...,...", "@roi=0,,1", "@dtype=>f4", "@dtype=f16", "@dtype=S4",
	"@rtol=nan", "@atol=-1", "@reduce=mode", "@fill=none",
}

func TestABadSelectorShowsTheRightForm(t *testing.T) {
	for _, text := range invalid {
		_, err := Parse(text, anywhere)
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), text+": ") || !strings.Contains(err.Error(), "; write @") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnUnknownSelectorSuggestsTheNearest(t *testing.T) {
	for typed, want := range map[string]string{
		"@indx=0:5": "mean @index?", "@rio=0": "mean @roi?", "@entry=1": "@entries", "@vaild": "mean @valid?", "@ids=1": "@id",
		"@assemble": "mean @assembled?", "@maximum": "mean @max?", "@index:5": "mean @index?", "@xyzzyq": "runfs help", "@": "runfs help",
	} {
		_, err := Parse(typed, anywhere)
		if !errors.Is(err, fault.ErrNotFound) || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "@") > 1+mostSuggested {
			t.Errorf("%s: got %v, want %s", typed, err, want)
		}
	}
}

func TestUnknownAndMisplacedSelectors(t *testing.T) {
	if _, err := Parse("@ROI=0", anywhere); !errors.Is(err, fault.ErrNotFound) || !strings.Contains(err.Error(), "@roi") {
		t.Errorf("got %v", err)
	}
	for text, place := range map[string]Places{"@roi=0": InRun, "@nonempty": InRun, "@entries=0": InRun, "@si": InDataset, "@valid": 0} {
		if _, err := Parse(text, place); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "belongs in") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// onZeros applies a chain of selectors to a dataset of that shape.
func onZeros(t *testing.T, chain string, shape ...int64) (labelled.Entries, error) {
	values := array.FromBytes(array.Int64, shape, make([]byte, 8*array.Count(shape)))
	v := view.OfDataset(view.Dataset{Entries: labelled.Entries{Values: values}}, nil)
	for text := range strings.SplitSeq(chain, "/") {
		narrowed, err := Apply(t.Context(), v, text)
		if err != nil {
			return labelled.Entries{}, err
		}
		v = narrowed.View
	}
	return v.Entries(t.Context())
}

// The shapes are NumPy's, for an array of shape (4, 5, 6).
func TestROIsChainAsInNumPy(t *testing.T) {
	for chain, want := range map[string][]int64{
		"@roi=...,0":                       {4, 5},
		"@roi=1,...,1:end:2":               {5, 3},
		"@roi=0,0,0,...":                   {},
		"@roi=::2/@roi=-1/@roi=:,-100:100": {5, 6},
		"@roi=3:1":                         {0, 5, 6},
		"@roi=::9223372036854775807/@roi=::9223372036854775807": {1, 5, 6},
	} {
		if e, err := onZeros(t, chain, 4, 5, 6); err != nil || !slices.Equal(e.Values.Shape(), want) {
			t.Errorf("%s: got %v, %v", chain, e.Values, err)
		}
	}
}

func TestAPathHasALimitOfSelectors(t *testing.T) {
	longest := strings.Repeat("@roi=:/", MaxInPath-1) + "@roi=:"
	if _, err := onZeros(t, longest, 3); err != nil {
		t.Error(err)
	}
	if _, err := onZeros(t, longest+"/@roi=:", 3); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range append(invalid, "@id=1:end:2", "@index=-3:-1", "@entries=0,-1", "@roi=0,::2,...", "@parts=8,trains_per_part=3", "@dtype=<f8") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, anywhere); err != nil && !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrNotFound) {
			t.Fatalf("an error of no kind: %v", err)
		}
		// A position outside the array would panic.
		if e, err := onZeros(t, text+"/"+text, 3, 2, 7); err == nil {
			_ = e.Values.Read(t.Context(), 0, make([]byte, array.ByteLen(e.Values)))
		}
		if positions, err := parsePositions(text); err == nil && positions.List == nil {
			inRange(make([]uint64, 7), positions.Range)
		}
	})
}
