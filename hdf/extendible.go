package hdf

// Extendible reports whether a writer may make the dataset's first axis longer.
func (d *Dataset) Extendible() bool {
	space := d.stored.Space
	return len(space.Shape) > 0 && space.MaxShape[0] != space.Shape[0]
}
