package store

import "golang.org/x/sys/unix"

// OpenLazily is Open, but a local file is pinned to what a stat shows, and is first opened when
// it is read. So it is for a version that is known to be readable.
func OpenLazily(location Location) (File, error) {
	l, ok := location.(local)
	if !ok || l.restricted() {
		return location.Open()
	}
	var st unix.Stat_t
	if err := l.statUsable(&st); err != nil {
		return nil, err
	}
	if isDir(&st) {
		return nil, isFolder(l)
	}
	f := &localFile{key: descriptorKey{l, inodeOf(&st)}, info: infoOf(&st), opened: stateOf(&st), born: bornUnknown}
	f.checkedAt.Store(f.opened.ctime)
	l.store.noteOpened(l)
	return f, nil
}

// bornUnknown is the birth time of a file that was pinned without being opened.
const bornUnknown = -1

// wasBorn reports whether the file with that birth time is this one, and not a later one that reuses its inode number.
func (f *localFile) wasBorn(born int64) bool {
	if f.born == bornUnknown {
		return born <= f.opened.ctime
	}
	return born == f.born
}
