package catalog

import (
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"runfs/cache"
	"runfs/internal/backend"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/store/access"
	"runfs/internal/work"
)

// Links has the links that were tried, and the version of the file that each led to, if any.
type Links map[string]uint64

// Aside returns a catalog that shares no handle with this one, and looks at each place once.
func (c *Catalog) Aside(own *cache.Cache) *Catalog {
	aside := *c
	aside.cache, aside.opener, aside.refresh = own, backend.NewOpener(own, c.decodes, c.index, true), 24*time.Hour
	aside.recent, _ = lru.New[string, *watch](inUse) // the only error is for a size below 1
	return &aside
}

// Versions is the same for two snapshots that were made of the same versions of the same files.
func (s *Snapshot) Versions() (id work.ID) {
	for _, opened := range slices.Concat(s.files...) {
		id = id.With(opened.location.String(), fmt.Sprint(opened.err)).WithNumber(opened.info.Version)
	}
	for _, file := range s.aliases {
		id = id.With(file.location.String()).WithNumber(file.info.Version)
	}
	return id
}

func (s *Snapshot) handles() (all []datafile.Watched) {
	for _, opened := range slices.Concat(s.files...) {
		if opened.file != nil {
			all = append(all, opened.file)
		}
	}
	for _, file := range s.beside.Range {
		all = append(all, file.(datafile.Watched))
	}
	return all
}

// Links is those that anyone's use of the snapshot has tried so far.
func (s *Snapshot) Links() Links {
	links := Links{}
	for _, file := range s.handles() {
		if linker, ok := file.(datafile.Linker); ok {
			for _, link := range linker.Links() {
				links[link] = 0
			}
		}
		for _, use := range file.Linked() {
			links[use.Link] = versionOf(use)
		}
	}
	return links
}

func versionOf(use datafile.Use) uint64 {
	if use.File == nil {
		return 0
	}
	return use.File.Info().Version
}

// PermitLinks refuses a user who could not read the files that the snapshot's have led to so far.
// Unless needed is nil, only those links count, and they must have led to the same versions.
func (s *Snapshot) PermitLinks(user access.User, needed Links) error {
	var uses []datafile.Use
	for _, file := range s.handles() {
		for _, use := range file.Linked() {
			version, isNeeded := needed[use.Link]
			switch {
			case needed == nil, use.Link == "", isNeeded && version == versionOf(use):
				uses = append(uses, use)
			case isNeeded:
				return fault.New(fault.ErrDenied, "%s has changed, so nothing shows what lies behind it", use.Location)
			}
		}
	}
	return s.permitEach(user, uses)
}
