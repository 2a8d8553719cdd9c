package bp_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"runfs/bp"
)

func Example() {
	ctx := context.Background()
	opened := map[string]*os.File{}
	paths, _ := filepath.Glob("../testdata/bp/ranks.bp5/*")
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			log.Fatal(err)
		}
		defer file.Close()
		opened[filepath.Base(path)] = file
	}
	dataset, err := bp.Open(ctx, func(_ context.Context, name string) (io.ReaderAt, int64, error) {
		info, err := opened[name].Stat()
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", name, err)
		}
		return opened[name], info.Size(), nil
	}, bp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	array, err := dataset.Array(ctx, 1, "overlap")
	if err != nil {
		log.Fatal(err)
	}
	data := make([]byte, 4*array.Type.Size())
	err = array.Read(ctx, []bp.Slab{{Start: 0, Step: 2, Count: 4}}, 0, data)
	fmt.Printf("%d %d %d %v\n", dataset.Steps(), array.Shape, data, err)
	// Output: 3 [8] [11 0 12 0 13 0 13 0] <nil>
}
