package main

import (
	"testing"

	"runfs/internal/mounttest"
)

func TestAllowOtherFollowsEveryFileOfADataset(t *testing.T) {
	mounttest.NeedRoot(t)
	const values = "sources/variables/tiles/data.raw"
	folder := mounttest.TempDir(t)
	mounttest.Output(t, mounttest.Shell(t, folder, `
		for name in public data.1 md.0; do cp -Rp "$1/ranks.bp5" $name.bp5; done
		chmod 600 data.1.bp5/data.1 md.0.bp5/md.0`, copyOf(t, mounttest.Path("testdata/bp"))))
	d := mounttest.Mount(t, "--allow-other", folder)
	for _, private := range []string{"data.1.bp5", "md.0.bp5"} {
		wantRefused(t, catAsGuest(t, d.Path(private, values)))
	}
	if got, want := catAsGuest(t, d.Path("public.bp5", values)), readFile(t, d.Path("data.1.bp5", values)); got.Stdout != string(want) {
		t.Errorf("a guest read %d bytes of %d: %s", len(got.Stdout), len(want), got.Stderr)
	}
}
