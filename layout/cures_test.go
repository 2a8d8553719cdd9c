package layout_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"runfs/internal/selector"
	"runfs/layout"
)

const (
	demoDetector = "demo/r0042/detectors/MID_DET_AGIPD1M-1-corr"
	demoFrames   = "demo/r0042/aliases/frames"
)

// Every selector is tried in every kind of folder: as its help shows it, and with arguments that fit few.
func TestNoCureIsWhatWasTyped(t *testing.T) {
	s := onTestdata(t, nil)
	for _, folder := range []string{
		"demo", "demo/r0042", "demo/r0042/sources", "demo/r0042/sources/SA1_XTD2_XGM/DOOCS/MAIN:output", "demo/r0042/aliases/motor",
		demoFrames, demoFrames + "/@sum", demoFrames + "/@dtype=c8", demoFrames + "/@weights=motor/@by=entry/@by=motor/@by=cell",
		demoDetector, demoDetector + "/image.data/@slab", demoDetector + "/image.cellId",
		"openpmd/files/sim_%T.h5/sources/meshes/E.x/@levels=0:1", "openpmd/files/sim_%T.h5/sources/particles/electrons",
		"plain/tree.h5/entry", "plain/tree.h5/entry/image", "plain/tree.h5/entry/image/@roi=0,0,0/@plus=1",
	} {
		node, err := s.tree.Follow(folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range selector.Table {
			texts := append(row.Forms(), "@"+row.Name)
			for _, argument := range []string{"", "zz", "-1", "999", "0.5", "0,0,0,0,0", "1:2:0", "xgm", "xgm,1", "motor", "motor,zz"} {
				texts = append(texts, "@"+row.Name+"="+argument)
			}
			for _, typed := range texts {
				if _, err := s.tree.Resolve(t.Context(), node.Path()+"/"+typed); err != nil {
					wantCure(t, folder, typed, err)
				}
			}
		}
	}
}

func wantCure(t *testing.T, folder, typed string, err error) {
	t.Helper()
	_, cure, hasCure := strings.Cut(strings.NewReplacer("; and ", " ", "; nor ", " ").Replace(err.Error()), "; ")
	isTyped := func(word string) bool { return strings.TrimRight(word, ",;?") == typed }
	cure, _, _ = strings.Cut(cure, "move it before") // which may name another of its kind
	switch {
	case !errors.Is(err, layout.ErrInvalid) && !errors.Is(err, layout.ErrNotFound):
		t.Errorf("in %s, %s passes for a fault of the data: %v", folder, typed, err)
	case !strings.Contains(err.Error(), typed):
		t.Errorf("in %s, the cause does not name %s: %v", folder, typed, err)
	case !hasCure || slices.ContainsFunc(strings.Fields(cure), isTyped):
		t.Errorf("in %s, there is no cure but what was typed: %v", folder, err)
	}
}

func TestCuresOfCommonMistakes(t *testing.T) {
	s := onTestdata(t, nil)
	for path, cure := range map[string]string{
		demoFrames + "/@masked":                   "@nan=",
		demoFrames + "/@nan=-1":                   "@nan=max",
		demoFrames + "/@sum/@plus=1/@roi=0:8,0:8": "order matters: selectors apply from left to right, so move it before @sum",
		demoFrames + "/@roi=0,0,0":                "@help",

		"demo/r0042/@where=SA1_XTD2_XGM/DOOCS/MAIN/pulseEnergy.photonFlux,0:end":   "write + for each /",
		"demo/r0042/@columns=motor,SA1_XTD2_XGM+DOOCS+MAIN/pulseEnergy.photonFlux": "write + for each /",
		"demo/r0042/@require=SA1_XTD2_XGM/DOOCS/MAIN":                              "write + for each /",
		demoFrames + "/@over=SA1_XTD2_XGM/DOOCS/MAIN/pulseEnergy.photonFlux":       "write + for each /",
		"plain/tree.h5/entry/image/@minus=/entry/image":                            "write + for each /",
		"plain/tree.h5/entry/image/@minus=entry/image":                             "write + for each /",
	} {
		if _, err := s.tree.Follow(path); !errors.Is(err, layout.ErrInvalid) || !strings.Contains(err.Error(), cure) {
			t.Errorf("%s: want %q, got %v", path, cure, err)
		}
	}
}

func TestCausesOfWrongWords(t *testing.T) {
	s := onTestdata(t, nil)
	for typed, cause := range map[string]string{
		"@train=10003":  "@id keeps trains by ID",
		"@frames=0:2":   "@entries keeps frames",
		"@std":          "stats/std.npy",
		"index=3":       "a selector starts with @",
		"@sum/@roi=0:8": "image.data/@sum/@roi=0:8: a scalar has no axis to index; order matters",
	} {
		if _, err := s.tree.Follow(demoFrames + "/" + typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: want %q, got %v", typed, cause, err)
		}
	}
}

func TestSpacesAfterCommas(t *testing.T) {
	s := onTestdata(t, nil)
	const key = "demo/r0042/sources/SPB_DET_AGIPD1M-1/DET/0CH0:xtdf/image.data/@id=10003, 10007/"
	for _, path := range []string{
		key + "@roi=0:8,  5:10/data.raw", key + "@where=motor, :0/@sum=0, 1/@levels=0:9000, u1/data.raw", key + "@parts=2, trains_per_part=1/1/counts.raw",
		"demo/r0042/@columns=motor, pulse-energy/table.csv", "demo/@join=r0040, r0041/train_ids.raw",
	} {
		s.want(path, s.read(strings.ReplaceAll(path, " ", "")))
	}
}
