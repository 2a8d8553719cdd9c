package detector

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"runfs/internal/array"
	"runfs/internal/run/detector/geometry"
)

// slowModule has two pixels of one value, which take a while to read.
type slowModule struct {
	array.Array
	delay time.Duration
	err   error
}

func newSlowModule(value byte, delay time.Duration, err error) slowModule {
	return slowModule{array.Constant(array.DType{Kind: array.Uint, Size: 1}, []int64{1, 1, 2}, []byte{value}), delay, err}
}

func (m slowModule) Read(ctx context.Context, first int64, dst []byte) error {
	time.Sleep(m.delay)
	return errors.Join(m.err, m.Array.Read(ctx, first, dst))
}

func TestWhereModulesOverlapTheLastWinsHoweverLateTheOthersCome(t *testing.T) {
	layout := &geometry.Layout{Height: 1, Width: 5}
	for module := range int64(3) {
		layout.Tiles = append(layout.Tiles, geometry.Tile{X: module, Height: 1, Width: 2, Module: module, PerY: geometry.Step{SS: 1}, PerX: geometry.Step{FS: 1}})
	}
	for _, failure := range []error{nil, errors.New("damaged")} {
		synctest.Test(t, func(t *testing.T) {
			modules := array.Stack([]array.Array{newSlowModule(1, time.Minute, failure), newSlowModule(2, time.Second, nil), newSlowModule(3, 0, nil)})
			got := make([]byte, 5)
			err := place(modules, layout, []byte{9}).Read(t.Context(), 0, got)
			if !errors.Is(err, failure) || err == nil && !bytes.Equal(got, []byte{1, 2, 3, 3, 9}) {
				t.Errorf("got %v and the error %v, want %v", got, err, failure)
			}
		})
	}
}
