package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/inputs"
	"runfs/internal/store"
	"runfs/internal/store/access"
)

// permits remembers for a refresh's time that a user may read a location, since
// every request asks about every file of a run.
type permits struct {
	mu      sync.Mutex
	expires time.Time
	allowed map[string]bool
}

func (v *permits) check(key string, lifetime time.Duration, decide func() error) error {
	v.mu.Lock()
	if time.Now().After(v.expires) {
		v.allowed, v.expires = map[string]bool{}, time.Now().Add(lifetime)
	}
	allowed := v.allowed
	known := allowed[key]
	v.mu.Unlock()
	if known {
		return nil
	}
	if err := decide(); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	allowed[key] = true
	return nil
}

func mayUse(user access.User, location store.Location, rule func(access.User, string) error) error {
	local, ok := location.LocalPath()
	if !ok {
		return fault.New(fault.ErrDenied, "%s is not a local file, so nothing shows that user %d may read it", location, user.UID)
	}
	return rule(user, local)
}

// mayRead judges the very file that was opened, not whatever has its name now.
func mayRead(user access.User, use datafile.Use) error {
	device, inode, ok := store.Inode(use.File)
	if !ok {
		return mayUse(user, use.Location, access.CanRead)
	}
	return mayUse(user, use.Location, func(user access.User, path string) error {
		return access.CanReadOpened(user, path, device, inode)
	})
}

// PermitPassage refuses a user who could not get through the place's folders.
func (p Place) PermitPassage(user access.User) error {
	for _, m := range p.members {
		folder := m.location
		if !m.isFolder && m.pattern == nil {
			folder = folder.Parent()
		}
		if err := mayUse(user, folder, access.CanReach); err != nil {
			return err
		}
	}
	return nil
}

// Permit refuses a user who could not read the place's own folders or files.
func (p Place) Permit(user access.User) error {
	for _, m := range p.members {
		if err := mayUse(user, m.location, access.CanRead); err != nil {
			return err
		}
	}
	return nil
}

// Permit refuses a user who could not read every file of the snapshot. Train lists and reports mix them all.
func (s *Snapshot) Permit(user access.User) error {
	who := fmt.Sprint(user)
	lifetime := s.watch.catalog.refresh
	return s.permits.check(who, lifetime, func() error {
		for _, opened := range slices.Concat(s.files...) {
			use := datafile.Use{Location: opened.location}
			if opened.file != nil {
				use = opened.file.Own()
			}
			if err := mayRead(user, use); err != nil && !errors.Is(opened.err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
}

// PermitInputs refuses a user who could not read the files that a node is made from, beside the data.
func (s *Snapshot) PermitInputs(user access.User, uses inputs.Uses) error {
	var found []datafile.Use
	for _, use := range uses {
		if use.Found {
			found = append(found, datafile.Use{Location: use.Location})
		}
		for _, location := range use.Behind {
			found = append(found, datafile.Use{Location: location})
		}
	}
	return s.permitEach(user, found)
}

func (s *Snapshot) permitEach(user access.User, uses []datafile.Use) error {
	who, lifetime := fmt.Sprint(user), s.watch.catalog.refresh
	for _, use := range uses {
		device, inode, _ := store.Inode(use.File)
		err := s.permits.check(fmt.Sprint(who, device, inode, use.Location), lifetime, func() error { return mayRead(user, use) })
		if err != nil {
			return err
		}
	}
	return nil
}
