package device

import "github.com/moby/sys/mountinfo"

// Mount is a line of the kernel's table of mounts. The zero Mount is none.
type Mount struct {
	Type         string
	major, minor int
}

// At returns the topmost mount on a folder, whose path is absolute and free of
// symlinks. It does not touch the folder, which may be dead or stalled.
func At(folder string) (Mount, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		return m.Mountpoint != folder, false
	})
	if err != nil || len(mounts) == 0 {
		return Mount{}, err
	}
	top := mounts[len(mounts)-1]
	return Mount{Type: top.FSType, major: top.Major, minor: top.Minor}, nil
}
