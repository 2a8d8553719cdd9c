package layout_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"runfs/hdf"
	"runfs/layout"
)

// onTestdata shows all of testdata, with those files in the inputs folder.
func onTestdata(t *testing.T, inputs map[string]string) *scene {
	s := newScene(t)
	for name, text := range inputs {
		s.must(os.WriteFile(s.path(name), []byte(text), 0o644))
	}
	opts := quiet
	opts.Inputs = []string{s.folder}
	var err error
	s.tree, err = layout.Open([]string{filepath.Join("..", "testdata")}, opts)
	s.must(err)
	t.Cleanup(s.tree.Close)
	return s
}

// wantTexts looks for each text in a file, or with a leading ! for its absence.
func (s *scene) wantTexts(cases map[string][]string) {
	s.Helper()
	for path, texts := range cases {
		file := string(s.read(path))
		for _, text := range texts {
			if absent, negated := strings.CutPrefix(text, "!"); strings.Contains(file, absent) == negated {
				s.Errorf("%s: want %q in\n%.900q", path, text, file)
			}
		}
	}
}

// The numbers are those that scripts/fixtures/eiger.py writes, in other units.
func TestCBFHeadersFromNeXus(t *testing.T) {
	s := onTestdata(t, map[string]string{
		"own.yml": "Wavelength: 1.5", "far.yml": "Detector_distance: 2", "bad.yml": "Wavelength: red",
		"turn.yml": "Start_angle: 5\nAngle_increment: 2",
	})
	const first, second, data = "/cbf/frame_000001.cbf", "/cbf/frame_000002.cbf", ".h5/entry/data/data"
	const none = "!header_convention"
	s.wantTexts(map[string][]string{
		"eiger/scan_master" + data + "_000002" + second: {strings.ReplaceAll(`# Model Dectris Eiger 1M, S/N E-02-0000
# 2024-05-17T14:30:00.200
# Pixel_size 75e-6 m x 75e-6 m
# Silicon sensor, thickness 0.00045 m
# Exposure_time 0.049 s
# Exposure_period 0.05 s
# Count_cutoff 100000 counts
# Wavelength 0.98 A
# Detector_distance 0.12 m
# Beam_xy (3.5, 2.25) pixels
# Start_angle 31 deg.
# Angle_increment 0.25 deg.
;`, "\n", "\r\n")},
		"eiger/reversed" + data + "/@roi=1:/@roi=::2,1:,1::2" + second: {"Start_angle -30.75 ", "Angle_increment -0.25 ", "Beam_xy (1.5, 1.25)", "150e-6 m x 75e-6 m"},
		"eiger/scan_master.h5/entry/data/@stack/cbf/frame_000005.cbf":  {"Start_angle 31 "},
		"eiger/reversed" + data + "/@roi=3,:3/@dtype=f8" + first:       {"Start_angle -30.75 "},
		"eiger/reversed" + data + "/@roi=:,2" + first:                  {none},
		"eiger/reversed" + data + "/info.json":                         {"the angles are negated"},
		"eiger/upright" + data + first:                                 {none},
		"eiger/upright" + data + "/info.json":                          {"turns about (0, 1, 0)", `"Angle_increment"`},
		"eiger/upright" + data + "/@header=turn" + second:              {"Start_angle 7 ", "Wavelength 0.98 "},
		"eiger/holed_master" + data + "_000003" + first:                {none},
		"eiger/older" + data + second:                                  {"Beam_xy (4, 2.25)", "distance 0.12 m", "Start_angle 10.5 ", "increment 0.5 "},
		"eiger/stills" + data + second:                                 {"Start_angle 0 ", "Angle_increment 0 "},
		"eiger/stills" + data + "/info.json":                           {`"assumed"`, `"Start_angle"`},
		"eiger/wavelengths" + data + second:                            {"Wavelength 1.1 A"},
		"eiger/line_break" + data + first:                              {"Detector: A Wavelength 9 A CIF-BINARY-FORMAT-SECTION ,", "!# Wavelength 9"},

		"eiger/no_wavelength" + data + first:                              {none},
		"eiger/no_wavelength" + data + "/info.json":                       {`"Wavelength"`, `!"Beam_xy"`},
		"eiger/no_wavelength" + data + "/@header=own/@header=far" + first: {"Wavelength 1.5 A", "Detector_distance 2 m"},
		"eiger/no_units" + data + "/info.json":                            {"incident_wavelength has no units"},
		"eiger/tilted" + data + first:                                     {none},
		"eiger/tilted" + data + "/info.json":                              {"is tilted", `"Beam_xy"`},
		"eiger/loop" + data + first:                                       {none},
		"eiger/loop" + data + "/info.json":                                {"depends on itself", `"Start_angle"`},
	})
	s.wantError("eiger/wavelengths"+data+"/cbf/frame_000005.cbf", "EIO")
	s.wantError("eiger/stills"+data+"/@header=absent", "ENOENT")
	s.wantError("eiger/stills"+data+"/@header=bad", "EINVAL")
	s.wantError("eiger/stills"+data+"/@rgb", "EINVAL")
	s.wantError("eiger/stills"+data+"/@roi=:,:,:3/@rgb/cbf", "ENOENT")
}

func TestAFrameNamesOnlyTheIDsThatItHas(t *testing.T) {
	const key = "detectors/proc/sources/HED_DET_AGIPD500K2G/DET/0CH0:xtdf/image.data/@id=10000,10001/@dense/frames/"
	onTestdata(t, nil).wantTexts(map[string][]string{
		key + "00000002.tif": {"train_id=10000 entry=2 entry_in_train=2 pulse_id=", " cell_id="},
		key + "00000003.tif": {"train_id=10001 entry=3", "!pulse_id", "!cell_id"},
	})
}

func TestNRRDPlacesAMesh(t *testing.T) {
	const meshes = "meshes.h5/sources/meshes/"
	onTestdata(t, nil).wantTexts(map[string][]string{
		meshes + "fixed/data.nhdr":                    {"sizes: 4 3 2\n", "directions: (5e-07,0) (0,2e-06) none\n", "origin: (1e-06,-7e-06)\n"},
		meshes + "fixed/@roi=2,1::2/data.nhdr":        {"directions: (1e-06,0) none\n", "origin: (1.5e-06,-3e-06)\n"},
		meshes + "fortran/data.nhdr":                  {"directions: (2e-06,0) (0,5e-07) none\n", "origin: (-7e-06,1e-06)\n"},
		meshes + "moving/data.nhdr":                   {"directions", "!origin"},
		meshes + "moving/@squeeze/trains/100.nhdr":    {"sizes: 4 3\n", "(0,2e-06)\n", "origin: (1e-06,0.000101)\n", "file: 100.raw\n"},
		meshes + "shrinking/@roi=:2/data.nhdr":        {"origin"},
		meshes + "shrinking/@roi=-2:/data.nhdr":       {"!origin"},
		meshes + "round/data.nhdr":                    {"!space"},
		meshes + "short/data.nhdr":                    {"!space"},
		meshes + "fixed/@squeeze/trains/0.hdr":        {"samples = 4\nlines = 3\nbands = 1\n"},
		"meshes.h5/trains/0/meshes/fixed.nhdr":        {"file: fixed.raw\n"},
		meshes + "fixed/@squeeze/trains/100.tif":      {"train_id=100 entry=0 entry_in_train=0\x00"},
		meshes + "fixed/@index=1/frames/00000000.tif": {"train_id=100 entry=0 entry_in_train=0\x00"},
	})
}

func TestCBFHeadersFromAGeometry(t *testing.T) {
	const panels = `res = 5000
dim0 = %
dim2 = ss
dim3 = fs
min_ss = 0
max_ss = 5
min_fs = 0
max_fs = 3
ss = +y
fs = +x
corner_x = -3
a/dim1 = 0
a/corner_y = -7
b/dim1 = 1
b/corner_y = 2
b/coffset = 0.002
`
	s := onTestdata(t, map[string]string{
		"energy.geom":  "clen = 0.1\nphoton_energy = 12398.41984332\n" + panels,
		"units.geom":   panels + "clen = 100 mm\nwavelength = 1 A\n",
		"dataset.geom": "clen = /entry/z\nphoton_energy = 9.3 keV\n" + panels,
		"shifted.geom": "clen = 0.1\nwavelength = 1e-10\ndetector_shift_x = /entry/x mm\n" + panels,
		"moved.geom":   "clen = 0.1\nwavelength = 1e-10\ndetector_shift_x = 0.45 mm\n" + panels + "detector_shift_y = -2e-4\n",
		"z.yml":        "Detector_distance: 0.3",
	})
	const key, first = "detectors/proc/detectors/HED_DET_AGIPD500K2G-corr/image.data/@assembled=", "/cbf/frame_000001.cbf"
	whole := []string{"Wavelength 1 A", "Detector_distance 0.101 m", "Beam_xy (3, 7)", "200e-6 m x 200e-6 m", "Angle_increment 0 "}
	s.wantTexts(map[string][]string{
		key + "energy" + first:                   whole,
		key + "units" + first:                    whole,
		key + "units/@masked/@cells=1:3" + first: whole,
		key + "units/@roi=5:,1:" + first:         {"Beam_xy (2, 2)"},
		key + "units/info.json":                  {"from 0.1 to 0.102 m"},
		key + "dataset" + first:                  {"!header_convention"},
		key + "dataset/info.json":                {"line 1", "gives no Detector_distance"},
		key + "dataset/@header=z" + first:        {"Wavelength 1.333163", "Detector_distance 0.3 m"},
		key + "shifted/info.json":                {`"Beam_xy"`, `!"Wavelength"`},
		key + "moved" + first:                    {"Beam_xy (0.75, 8)"},
		key + "nominal/info.json":                {`"Beam_xy"`, `!"Pixel_size"`},
	})
	s.want(key+"moved/data.raw", s.read(key+"energy/data.raw"))
	s.wantMentions(key+"moved/info.json", `"centre": [ 8, 1 ]`)

	const geometries = "detectors/proc/detectors/HED_DET_AGIPD500K2G-corr/@geometry/"
	s.wantError(geometries+"shifted/positions.npy", "EINVAL")
	var position [3]float64
	_, err := binary.Decode(s.read(geometries+"moved/positions.raw"), binary.LittleEndian, &position)
	if want := []float64{-2.5*2e-4 + 0.45e-3, -6.5*2e-4 - 2e-4, 0}; err != nil || !floats.EqualApprox(position[:], want, 1e-15) {
		t.Errorf("the first pixel is at %v, want %v: %v", position, want, err)
	}
}

func TestCXIKeepsARawModulesAxis(t *testing.T) {
	s := onTestdata(t, nil)
	const lpd = "detectors/few/detectors/FXE_DET_LPD_SOLO-1/"
	content, frames := s.read(lpd+"@data.cxi"), s.read(lpd+"image.data/data.raw")
	s.write("lpd.h5", content)
	s.open(layout.Options{}, "lpd.h5")
	s.wantMentions("entry_1/data_1/data/info.json", `"shape": [ 4, 1, 1, 6, 4 ]`)
	s.wantMentions("entry_1/cellId/info.json", `"shape": [ 4, 1 ]`)
	s.want("entry_1/data_1/data/data.raw", frames)
	s.want("entry_1/data_gain/data.raw", []byte("data"))
}

// The keys' own files are checked against EXtra-data.
func TestCXIHoldsTheKeysOfItsView(t *testing.T) {
	s := onTestdata(t, nil)
	const tiny, burst = "detectors/proc/detectors/HED_DET_AGIPD500K2G-corr/@index=1:6/", "detectors/burst/detectors/SPB_IRDA_JNGFR/"
	for folder, datasets := range map[string]map[string]string{
		tiny + "@fill=-1/": {
			"data_1/data": tiny + "@fill=-1/image.data/data.raw", "data_1/mask": tiny + "image.mask/data.raw",
			"cellId": tiny + "image.cellId/data.raw", "pulseId": tiny + "image.data/pulse_ids.raw",
			"trainId": tiny + "image.data/entry_train_ids.raw",
		},
		burst: {"instrument_1/detector_1/data": burst + "data.adc/data.raw", "memoryCell": burst + "data.adc/cell_ids.raw"},
	} {
		content := s.read(folder + "@data.cxi")
		file, err := hdf.Open(bytes.NewReader(content), int64(len(content)), hdf.Options{})
		s.must(err)
		read := func(path string) []byte {
			root, err := file.Root()
			s.must(err)
			object, err := root.Open("entry_1/" + path)
			s.must(err)
			dataset, err := object.Dataset()
			s.must(err)
			data := make([]byte, dataset.Storage().Size)
			s.must(dataset.Read(nil, 0, data))
			return data
		}
		for path, twin := range datasets {
			s.want(twin, read(path))
		}
		ids, firstModule := "pulseId", byte(0)
		if folder == burst {
			ids, firstModule = "memoryCell", 1
		}
		want := fmt.Sprintf("%d:%d\x00", binary.LittleEndian.Uint64(read("trainId")), binary.LittleEndian.Uint64(read(ids)))
		if got := read("experiment_identifier"); !bytes.HasPrefix(got, []byte(want)) || read("data_1/module_identifier")[0] != firstModule {
			t.Errorf("%s: the first frame is %.20q, want %q; or the first module is not %d", folder, got, want, firstModule)
		}
	}
	s.wantError("detectors/lost/detectors/HED_DET_AGIPD500K2G-corr/@data.cxi", "EIO")
}
