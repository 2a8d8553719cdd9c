package run

// Positioned is a Backend whose positions are stored relative to offsets.
type Positioned interface {
	// Absolute adds its offset to a key that is a position, in SI units. It returns any other key as it is.
	Absolute(name string, key Key) Key
}

// Absolute is the key with its offset added, if it is a position.
func (k *KeyView) Absolute() *KeyView {
	positioned, ok := k.Source.Backend.(Positioned)
	if !ok {
		return k
	}
	absolute := *k
	absolute.Backend = positioned.Absolute(k.Name, k.Backend)
	return &absolute
}
