package layout_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	helpLine     = regexp.MustCompile(`(?m)^  (\S+)`)
	hasOwnWords  = regexp.MustCompile(`=(NAME|RUN|REF|ALIAS)`)
	helpExamples = map[string][]string{
		"demo":                          {"@join=r0040,r0041", "@runs.csv"},
		"demo/r0042":                    {"@id=10000:10010", "keys.csv"},
		"demo/r0042/@index=50:53":       {"@id=10050:10053", "@index=0:3"},
		"demo/r0042/sources":            {"@format=npy", "@errors.log"},
		"demo/r0042/aliases/xgm/trains": {"10000.csv"},
		"demo/r0042/aliases/xgm/stats":  {"mean.png"},
		"demo/r0042/aliases/motor":      {"data.mat", "unreadable.csv"},

		"demo/r0042/sources/SA1_XTD2_XGM/DOOCS/MAIN:output":      {"@data.h5", "@entries.csv"},
		"demo/r0042/detectors/MID_DET_AGIPD1M-1-corr":            {"@data.cxi"},
		"demo/r0042/detectors/MID_DET_AGIPD1M-1-corr/image.data": {"@assembled=nominal", "@masked"},
		"openpmd/files/sim_%T.h5":                                {"@si"},
		"openpmd/files/sim_%T.h5/sources/meshes/E.x":             {"@si"},
		"openpmd/files/sim_%T.h5/sources/particles/electrons":    {"@trim"},
		"plain/tree.h5":                  {"@original.h5", "@datasets.csv"},
		"plain/tree.h5/entry/image":      {"@roi=0:3,0:3,0:4", "@radial=3,3,0:3:1"},
		"plain/tree.h5/entry/image/@sum": {"@roi=0:3"},
	}
)

func TestWhatHelpOffersOpens(t *testing.T) {
	s := onTestdata(t, nil)
	for folder, wanted := range helpExamples {
		help, err := s.tree.Follow(folder + "/@help")
		if err != nil {
			t.Fatal(err)
		}
		text := string(s.read(help.Path()))
		var offered []string
		for _, match := range helpLine.FindAllStringSubmatch(text, -1) {
			offered = append(offered, match[1])
			// What these two hold, only a look at the values or at every member tells.
			if hasOwnWords.MatchString(match[1]) || slices.Contains([]string{"value.txt", "@stack", "@preview.png"}, match[1]) {
				continue
			}
			if _, err := s.tree.Follow(path.Join(folder, match[1])); err != nil {
				t.Errorf("@help offers %v", err)
			}
		}
		for _, example := range wanted {
			if !slices.Contains(offered, example) {
				t.Errorf("%s/@help lacks %s:\n%s", folder, example, text)
			}
		}
	}
	if text := string(s.read("demo/r0042/@help")); !regexp.MustCompile(`@where=[a-z-]+,[-\d.e+]+:end`).MatchString(text) || strings.Contains(text, "@roi") {
		t.Errorf("a run's help is\n%s", text)
	}
}

func TestErrorLogOpensInAnyFolder(t *testing.T) {
	s := onTestdata(t, nil)
	_, err := s.tree.Follow("demo/r0042/@index=x")
	s.tree.Report("some/path", err)
	for _, folder := range []string{"", ".runfs/", "demo/r0042/sources/", "demo/r0042/@parts=2/", "plain/tree.h5/@format=npy/entry/image/data.zarr/"} {
		s.wantTexts(map[string][]string{folder + "@errors.log": {"some/path: demo/r0042/@index=x"}})
	}
	s.wantError("demo/r0042/info.txt/@errors.log", "ENOTDIR")
}
