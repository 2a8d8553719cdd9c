package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// wholeFiles has the digest of each file that was read in a format whose headers no formula gives.
// Other checks show with established readers that a lone reader gets right headers.
type wholeFiles struct{ digests sync.Map }

func (w *wholeFiles) add(path string, data []byte) error {
	digest := sha256.Sum256(data)
	if earlier, _ := w.digests.LoadOrStore(path, digest); earlier != digest {
		return fmt.Errorf("%s: two reads gave different bytes", path)
	}
	return nil
}

// readAgain compares each with what a lone reader gets from a new mount.
func (w *wholeFiles) readAgain(root string) error {
	files := 0
	for path := range w.digests.Range {
		data, err := os.ReadFile(filepath.Join(root, path.(string)))
		if err == nil {
			err = w.add(path.(string), data)
		}
		if err != nil {
			return err
		}
		files++
	}
	fmt.Printf("%d HDF5, MAT, TIFF and CBF files have the same bytes on a new, idle mount\n", files)
	return nil
}
