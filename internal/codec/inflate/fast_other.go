//go:build !amd64 || purego

package inflate

func (d *decoder) fastLoop() bool { return d.portableLoop(d.tables, d.inLimit, d.outLimit) }

func pairLoop(a, b *decoder) bool { return a.fastLoop() && b.fastLoop() }
