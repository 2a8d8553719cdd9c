//go:build !amd64 || purego

package inflate

func (d *decoder) fastLoop(t *tables, inLimit, outLimit int) bool {
	return d.portableLoop(t, inLimit, outLimit)
}
