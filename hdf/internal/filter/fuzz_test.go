package filter

import (
	"bytes"
	"encoding/binary"
	"testing"

	"runfs/internal/codec/simd"
)

const maxSeedBytes = 2000

func FuzzSzip(f *testing.F)        { fuzzFilter(f, idSzip) }
func FuzzNbit(f *testing.F)        { fuzzFilter(f, idNbit) }
func FuzzScaleOffset(f *testing.F) { fuzzFilter(f, idScaleOffset) }
func FuzzLZF(f *testing.F)         { fuzzFilter(f, idLZF) }
func FuzzLZ4(f *testing.F)         { fuzzFilter(f, idLZ4) }
func FuzzBitshuffle(f *testing.F)  { fuzzFilter(f, idBitshuffle) }
func FuzzBlosc(f *testing.F)       { fuzzFilter(f, idBlosc) }
func FuzzBlosc2(f *testing.F)      { fuzzFilter(f, idBlosc2) }
func FuzzZFP(f *testing.F)         { fuzzFilter(f, idZFP) }
func FuzzJPEG(f *testing.F)        { fuzzFilter(f, idJPEG) }

func fuzzFilter(f *testing.F, id uint16) {
	for _, v := range loadVectors(f) {
		if len(v.Pipeline) == 1 && v.Pipeline[0].ID == id && v.Mask == 0 && len(v.Stored) <= maxSeedBytes {
			f.Add(appendParams(nil, v.Pipeline[0].Params), v.Stored, uint16(v.Size))
		}
	}
	f.Fuzz(func(t *testing.T, params, stored []byte, size uint16) {
		checkAnyInput(t, vector{Pipeline: []Filter{{ID: id, Params: parseParams(params)}}, Stored: stored, Size: int(size)})
	})
}

// FuzzPipeline writes each stage as its number, its count of parameters, and those.
func FuzzPipeline(f *testing.F) {
	for _, v := range loadVectors(f) {
		var stages []byte
		for _, stage := range v.Pipeline {
			stages = append(binary.LittleEndian.AppendUint16(stages, stage.ID), byte(len(stage.Params)))
			stages = appendParams(stages, stage.Params)
		}
		if len(v.Stored) <= maxSeedBytes {
			f.Add(stages, v.Mask, v.Stored, uint16(v.Size))
		}
	}
	f.Fuzz(func(t *testing.T, stages []byte, mask uint32, stored []byte, size uint16) {
		v := vector{Mask: mask, Stored: stored, Size: int(size)}
		for len(stages) >= 3 {
			end := min(3+4*int(stages[2]), len(stages))
			v.Pipeline = append(v.Pipeline, Filter{ID: binary.LittleEndian.Uint16(stages), Params: parseParams(stages[3:end])})
			stages = stages[end:]
		}
		checkAnyInput(t, v)
	})
}

// checkAnyInput holds that the result depends on the input alone: not on the
// processor, nor on what dst or the scratch space held before.
func checkAnyInput(t *testing.T, v vector) {
	var results [][]byte
	decode := func(string) {
		filler := byte(0x55 * len(results))
		soilScratch(filler, 2*v.Size)
		got, err := decodeOver(t, filler, v)
		if err != nil {
			got = nil
		}
		results = append(results, got)
	}
	simd.BothWays(decode)
	if len(results) == 1 {
		decode("")
	}
	if !bytes.Equal(results[0], results[1]) {
		t.Errorf("%v gave two results, of %d and %d bytes", v.Pipeline, len(results[0]), len(results[1]))
	}
}

func soilScratch(filler byte, size int) {
	w := newWorkspace(nil)
	defer w.release()
	soil := bytes.Repeat([]byte{filler}, size)
	for _, buffer := range []*[]byte{&w.buffers[0], &w.buffers[1], &w.blocks} {
		copy(resize(buffer, size), soil)
	}
}

func appendParams(data []byte, params []uint32) []byte {
	for _, p := range params {
		data = binary.LittleEndian.AppendUint32(data, p)
	}
	return data
}

func parseParams(data []byte) (params []uint32) {
	for ; len(data) >= 4; data = data[4:] {
		params = append(params, binary.LittleEndian.Uint32(data))
	}
	return params
}
