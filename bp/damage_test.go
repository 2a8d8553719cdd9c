package bp_test

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runfs/bp"
)

var engines = map[string]int{"ranks.bp4": 4, "ranks.bp5": 5}

func TestEveryCutIsToldOnceTheWriterHasClosed(t *testing.T) {
	for name, engine := range engines {
		closed := load(name)
		active := closed.withByte(bp.IndexFile, bp.ActiveFlagAt(engine), 1)
		for _, file := range []string{bp.IndexFile, bp.MetadataFile} {
			steps := 0
			for size := bp.HeaderSize; size < len(closed[file]); size += 1 + len(closed[file])/500 {
				cut, growing := must(closed.with(file, closed[file][:size]).open(t)), must(active.with(file, active[file][:size]).open(t))
				if !errors.Is(cut.Cut, bp.ErrDamaged) || !strings.HasPrefix(cut.Cut.Error(), "d.bp/"+file) || growing.Cut != nil {
					t.Fatalf("%s with %d bytes of %s: %v when closed, and %v when active", name, size, file, cut.Cut, growing.Cut)
				}
				if cut.Steps() < steps || cut.Steps() != growing.Steps() {
					t.Fatalf("%s with %d bytes of %s: %d and %d steps", name, size, file, cut.Steps(), growing.Steps())
				}
				steps = cut.Steps()
			}
			if steps != 2 {
				t.Errorf("%s without the end of %s has %d steps", name, file, steps)
			}
		}
	}
}

func TestAShortSubfileFailsItsBlocksAndNoOthers(t *testing.T) {
	for name, steps := range expected() {
		whole, failed, read := load(name), 0, 0
		d := must(whole.with("data.1", whole["data.1"][:len(whole["data.1"])/2]).open(t))
		for step, variables := range steps {
			for variable, want := range variables {
				switch got, err := readAll(t.Context(), d, step, variable); {
				case errors.Is(err, bp.ErrDamaged) && strings.HasPrefix(err.Error(), "d.bp/data.1"):
					failed++
				case err == nil && bytes.Equal(got, want.Data):
					read++
				default:
					t.Errorf("%s, step %d: %s differs: %v", name, step, variable, err)
				}
			}
		}
		if failed == 0 || read == 0 {
			t.Errorf("%s: %d variables failed and %d were read", name, failed, read)
		}
	}
}

func TestOtherWritersAreRefusedByName(t *testing.T) {
	const firstStruct = 8 + 8 + 12 + 8
	sound := load("ranks.bp5")
	for words, changed := range map[string]files{
		"big-endian":        sound.withByte(bp.IndexFile, 36, 1),
		"BP5.1":             sound.withByte(bp.IndexFile, 38, 1),
		"before ADIOS2 2.9": sound.withByte(bp.FormatsFile, firstStruct+2, 1),
		"32-bit":            sound.withByte(bp.FormatsFile, firstStruct+16, 4),
	} {
		if _, err := changed.open(t); !errors.Is(err, bp.ErrUnsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", words, err)
		}
	}
}

func TestAFlattenedDatasetIsReadWholeOrNotAtAll(t *testing.T) {
	flat := load("ranks.bp5").withByte(bp.IndexFile, 41, 1)
	d := must(flat.open(t))
	// The last step's blocks cover those of the others.
	if got := must(readAll(t.Context(), d, 0, "tiles")); d.Steps() != 1 || !bytes.Equal(got, expected()["ranks.bp5"][2]["tiles"].Data) {
		t.Errorf("%d steps, with %v", d.Steps(), got)
	}
	for _, partial := range []files{flat.withByte(bp.IndexFile, bp.ActiveFlagAt(5), 1), flat.with(bp.MetadataFile, flat[bp.MetadataFile][:9000])} {
		if _, err := partial.open(t); !errors.Is(err, bp.ErrDamaged) {
			t.Errorf("a part of its steps gave %v", err)
		}
	}
}

func TestAColumnMajorWritersAxesAreReversed(t *testing.T) {
	d := must(load("ranks.bp5").withByte(bp.IndexFile, 40, 'y').open(t))
	block := must(d.Array(t.Context(), 0, "/grid/rho")).Block(0)
	if got := [...]int64{block.Start[1], block.Count[0], block.Count[1], block.Count[2]}; got != [...]int64{3, 5, 3, 2} {
		t.Errorf("the block is %+v", block)
	}
}

// exercise reads all of a dataset. Whatever fails must say that the bytes are at fault.
func exercise(t *testing.T, all files) {
	check := func(err error) bool {
		if err != nil && !errors.Is(err, bp.ErrDamaged) && !errors.Is(err, bp.ErrUnsupported) && !strings.Contains(err.Error(), "not exist") {
			t.Fatal(err)
		}
		return err == nil
	}
	d, err := all.open(t)
	for step := 0; check(err) && step < min(d.Steps(), 8); step++ {
		outline, err := d.Outline(t.Context(), step)
		check(err)
		for _, v := range outline.Variables {
			if strings.HasPrefix(v.Name, "many/") {
				continue
			}
			if _, err := readAll(t.Context(), d, step, v.Name); check(err) && len(v.Shape) > 0 && v.Kind != bp.LocalValue {
				a := must(d.Array(t.Context(), step, v.Name))
				a.Next(nil, 0, false)
				a.End(nil, count(a.Shape))
			}
		}
	}
}

func fuzzFile(f *testing.F, file string, names ...string) {
	var datasets []files
	for i, name := range names {
		datasets = append(datasets, load(name))
		f.Add(uint(i), datasets[i][file])
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		exercise(t, datasets[which%uint(len(datasets))].with(file, data))
	})
}

func FuzzIndex(f *testing.F)     { fuzzFile(f, bp.IndexFile, "ranks.bp4", "ranks.bp5") }
func FuzzFormats(f *testing.F)   { fuzzFile(f, bp.FormatsFile, "ranks.bp5", "operators.bp5") }
func FuzzOperators(f *testing.F) { fuzzFile(f, "data.0", "operators.bp4", "operators.bp5") }

func FuzzMetadata(f *testing.F) {
	fuzzFile(f, bp.MetadataFile, "ranks.bp4", "ranks.bp5", "operators.bp4", "operators.bp5")
}

func TestChangedBytesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for _, name := range slices.Sorted(maps.Keys(expected())) {
		sound := load(name)
		for _, file := range slices.Sorted(maps.Keys(sound)) {
			for range *changes {
				at := random.Int64N(int64(len(sound[file])))
				exercise(t, sound.withByte(file, at, []byte{0, 0xff, 0x7f, sound[file][at] + 1, byte(random.Uint32())}[random.IntN(5)]))
			}
		}
	}
}

var (
	seed    = flag.Uint64("seed", 1, "for TestChangedBytesNeverPanic")
	changes = flag.Int("changes", 25, "for each file in TestChangedBytesNeverPanic")
)
