package run

// So many indexes, or datasets of any kind, are read in about the time that ls -l takes anyway.
const (
	mostIndexes  = 256
	mostDatasets = 1500
)

// KeyCounter is a Backend that counts its keys more quickly than it lists them.
type KeyCounter interface {
	// CountKeys may stop once it is past most.
	CountKeys(most int) int
}

// HasManyIndexes reports whether reading every index would make ls -l slow.
func (r *Run) HasManyIndexes() bool {
	count := 0
	for _, source := range r.Sources {
		count += len(source.Files)
	}
	return count > mostIndexes
}

// HasManyDatasets reports whether opening every dataset of every file would make ls -l slow.
// To find out, it opens no more than that limit.
func (r *Run) HasManyDatasets() bool {
	if r.HasManyIndexes() {
		return true
	}
	left := mostDatasets - 5*len(r.Files) // to open a file costs as much as five datasets
	for _, source := range r.Sources {
		left -= 2 * len(source.Files) // an index is two datasets
	}
	for _, source := range r.Sources {
		if left >= 0 {
			left -= len(source.Files) * source.countKeys(left/max(1, len(source.Files)))
		}
	}
	return left < 0
}

func (s *Source) countKeys(most int) int {
	if counter, ok := s.Backend.(KeyCounter); ok {
		return counter.CountKeys(most)
	}
	keys, _ := s.Keys() // problems.txt says why there are none
	return len(keys)
}
