package geometry

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"runfs/internal/codec/simd"
)

func TestTurnedTilesArePaintedPixelForPixel(t *testing.T) {
	const width, height = 40, 30
	random, box := rand.New(rand.NewPCG(3, 4)), Box{SS: 2, FS: 3, Rows: 16, Columns: 21}
	for round := range 400 {
		size, tile := []int64{1, 4}[round%2], Tile{Y: 4, X: 5, Height: 21, Width: 16, SS: 2, FS: 3, PerY: Step{FS: 1}, PerX: Step{SS: 1}}
		if round&2 != 0 {
			tile.FS, tile.PerY.FS = 23, -1
		}
		if round&4 != 0 {
			tile.SS, tile.PerX.SS = 17, -1
		}
		src, image := make([]byte, box.Rows*box.Columns*size), make([]byte, width*height*size)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		for i := range tile.Height * tile.Width {
			y, x := tile.Y+i/tile.Width, tile.X+i%tile.Width
			ss, fs := tile.source(y, x)
			copy(image[(y*width+x)*size:][:size], src[((ss-box.SS)*box.Columns+fs-box.FS)*size:])
		}
		w := Window{Width: width, First: random.Int64N(width * height / 2)}
		w.Count = 1 + random.Int64N(width*height-w.First)
		simd.BothWays(func(way string) {
			got := make([]byte, w.Count*size)
			tile.Paint(got, w, src, box, size)
			if !bytes.Equal(got, image[w.First*size:][:len(got)]) {
				t.Fatalf("%s: %+v of %+v differs, with pixels of %d bytes", way, w, tile, size)
			}
		})
	}
}
