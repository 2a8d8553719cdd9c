package layout_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runfs/internal/selector"
	"runfs/layout"
)

// Each of these has an argument that suits any folder in which its selector fits.
var goodSelectors = strings.Fields(`@partial @nonempty @trim @unfold @pulses=0 @cells=0 @modules=0 @min_modules=1 @slab
	@assembled=nominal @roi=0:1 @dtype=c16 @nan=0 @levels=0:1 @unpack @si @absolute @plus=1 @sum @max @histogram=0:1 @rgb`)

func TestTheSelectorsThatFitAreThoseThatOpen(t *testing.T) {
	const detector = "demo/r0042/detectors/MID_DET_AGIPD1M-1-corr"
	s := onTestdata(t, nil)
	for _, folder := range []string{
		"demo", "demo/r0042", "demo/r0042/sources", detector, detector + "/image.data", detector + "/image.data/@slab", detector + "/image.data/@sum",
		"demo/r0042/sources/SPB_IRU_MOTORS/MDL/SAMPLE_X/actualPosition.value", "demo/r0042/sources/SPB_DET_AGIPD1M-1/DET/0CH0:xtdf/image.data",
		"openpmd/files/sim_%T.h5/sources/particles/electrons/position.x", "plain/tree.h5/entry", "plain/tree.h5/entry/image/@plus=1",
		"plain/tree.h5/entry/image/@roi=0,0,0", "plain/tree.h5/entry/image/@roi=...,:3",
	} {
		node, err := s.tree.Follow(folder)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := node.Selectors(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range goodSelectors {
			name, _, _ := strings.Cut(text[1:], "=")
			offered := slices.ContainsFunc(rows, func(row selector.Row) bool { return row.Name == name })
			if _, err := s.tree.Follow(folder + "/" + text); offered != (err == nil) {
				t.Errorf("in %s, %s is offered: %v, and gives %v", folder, text, offered, err)
			}
		}
	}
}

func TestWithoutDropsTrainsAndRanges(t *testing.T) {
	s := onTestdata(t, nil)
	const six = "demo/r0042/@index=0:6/"
	s.wantTrains(six+"@without=10001,10003:10005,7/", 10000, 10002, 10005)
	s.wantTrains(six+"@without=:10002,10004:end,0:0/", 10002, 10003)
	for _, bad := range []string{"@without=1:5:2", "@without=-1", "@without=1,"} {
		s.wantError(six+bad, "EINVAL")
	}
}

func TestUnreadableNamesTheTrainsToLeaveOut(t *testing.T) {
	const key, header = "/sources/CAM:out/data.frame/", "first_train_id,last_train_id,trains,cause\n"
	s := onTestdata(t, nil)
	s.wantTexts(map[string][]string{"field/short" + key + "unreadable.csv": {header + "10001,10001,1,", "gives train 10001", "\n10003,10003,1,"}})
	s.wantError("field/short"+key+"data.raw", "EIO")
	s.want("field/short"+key+"@without=10001,10003/data.raw", s.read("field/short"+key+"@partial/data.raw"))
	s.want("field/short"+key+"@without=10001,10003/unreadable.csv", []byte(header))
}

func TestUnreadableFindsABadChunk(t *testing.T) {
	const name, key = "CORR-R0042-DA03-S00000.h5", "detectors/MID_DET_AGIPD1M-1-corr/image.data/"
	index := onTestdata(t, nil).read("demo/r0042/sources/MID_DET_AGIPD1M-1/CORR/3CH0:output/image.data/chunks/index.csv")
	chunks, err := csv.NewReader(bytes.NewReader(index)).ReadAll()
	data, readErr := os.ReadFile("../testdata/demo/r0042/" + name)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for _, frame := range []int{4, 6} { // a train has three, each in a chunk of its own
		offset, _ := strconv.Atoi(chunks[1+frame][slices.Index(chunks[0], "byte_offset")])
		data[offset+100] ^= 0x55
	}
	s := newScene(t)
	s.write(name, data)
	s.open(layout.Options{NoWait: true}, name)
	s.wantTexts(map[string][]string{key + "unreadable.csv": {"cause\n10001,10002,2,", "chunk", "!10003"}})
	s.want(key+"@without=10001:10003/data.raw", s.read(key+"@id=10000,10003/data.raw"))
}

func TestTablesOfOneRunAndOfAFile(t *testing.T) {
	s := onTestdata(t, nil)
	s.wantTexts(map[string][]string{
		"demo/r0042/run.csv":          {"sample,run_type,problem\n,2023-11-14T22:13:20.000000000,100,10000,10099,Powder,"},
		"plain/tree.h5/@datasets.csv": {"path,dtype,shape,units,problem\n", "\nentry/image,", ",5x6x7,"},
		"demo/r0042/sources/SA1_XTD2_XGM/DOOCS/MAIN/pulseEnergy.photonFlux.value/@by=motor,0.05/@by=pulse-energy,0:9:1/info.json": {
			`"groups"`, `"name": "position"`, `"units": "mm"`, `"name": "pulse-energy"`,
		},
	})
}
