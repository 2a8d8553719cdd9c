package layout_test

import (
	"os"
	"testing"

	"runfs/layout"
)

var confined = layout.Options{Confined: true}

// linkedProposal has cycle/p1, whose parts are all symlinks out of cycle.
func linkedProposal(t *testing.T) *scene {
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", "tape/r0002")
	s.copyFolder("runs/proc/r0002", "disk/r0002")
	s.write("users/extra-data-aliases.yml", []byte("motor: LAB/MOTOR/X\n"))
	s.write("users/types.h5", s.fixture("plain/types.h5"))
	s.write("private/types.h5", s.fixture("plain/types.h5"))
	s.must(os.MkdirAll(s.path("cycle/p1"), 0o755))
	for name, target := range map[string]string{"raw": "tape", "proc": "disk", "usr": "users", "scratch": "private"} {
		s.must(os.Symlink(s.path(target), s.path("cycle/p1/"+name)))
	}
	return s
}

func TestAProposalsPartsAreInside(t *testing.T) {
	s := linkedProposal(t)
	for source, proposal := range map[string]string{"cycle": "p1/", "cycle/p1": ""} {
		s.open(confined, source)
		s.wantNames(proposal+"raw/r0002/aliases", "motor")
		s.read(proposal + "proc/r0002/info.txt")
		s.read(proposal + "usr/types.h5/@info.json")
		s.wantError(proposal+"scratch/types.h5/@info.json", "EACCES")
	}
	for source, run := range map[string]string{"cycle/p1/raw": "r0002/", "cycle/p1/raw/r0002": "", "cycle/p1/raw/r0002/RAW-R0002-DA01-S00000.h5": ""} {
		s.open(confined, source)
		s.wantNames(run+"aliases", "motor")
	}
}

func TestOnlyAProposalHasParts(t *testing.T) {
	s := linkedProposal(t)
	s.must(os.Remove(s.path("cycle/p1/raw")))
	s.must(os.Remove(s.path("cycle/p1/proc")))
	s.open(confined, "cycle/p1")
	s.wantError("usr/types.h5/@info.json", "EACCES")
}

func TestAStrangersLinkIsNoPartOfAProposal(t *testing.T) {
	s := linkedProposal(t)
	if err := os.Lchown(s.path("cycle/p1/usr"), 54321, -1); err != nil {
		if os.Getenv("CI") == "" {
			t.Skip("only root can give a link away")
		}
		t.Fatal(err)
	}
	s.open(confined, "cycle")
	s.read("p1/raw/r0002/info.txt")
	s.wantError("p1/usr/types.h5/@info.json", "EACCES")
}

func TestAliasesBesideAConfinedFile(t *testing.T) {
	const file, aliases = "tape/r0002/RAW-R0002-DA01-S00000.h5", "tape/r0002/extra-data-aliases.yml"
	s := linkedProposal(t)
	s.must(os.Symlink(s.path("users/extra-data-aliases.yml"), s.path(aliases)))
	s.open(confined, file)
	s.wantNames("aliases")
	s.must(os.Rename(s.path("users/extra-data-aliases.yml"), s.path(aliases)))
	s.open(confined, file)
	s.wantNames("aliases", "motor")
}
