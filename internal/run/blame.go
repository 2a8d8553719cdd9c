package run

import "fmt"

// Blame names the trains of a damaged chunk.
func (r storedRows) Blame(part int, lo, hi int64, err error) error {
	switch first, last, found := r.TrainsAt(part, lo, hi); {
	case !found:
		return err
	case first == last:
		return fmt.Errorf("%w; that spoils train %d, which @without=%[2]d leaves out", err, first)
	default:
		return fmt.Errorf("%w; that spoils trains %d to %d, which @without=%[2]d:%[4]d leaves out", err, first, last, last+1)
	}
}
