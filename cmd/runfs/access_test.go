package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"runfs/internal/mounttest"
)

func catAsGuest(t *testing.T, path string, groups ...uint32) mounttest.Result {
	cmd := mounttest.As(exec.Command("cat", path), mounttest.Nobody, groups...)
	cmd.Env = []string{"LC_ALL=C"}
	return mounttest.Run(t, cmd)
}

func wantRefused(t *testing.T, result mounttest.Result) {
	t.Helper()
	wantText(t, result.Stderr, "Permission denied")
	if result.Stdout != "" {
		t.Errorf("a second user read %d bytes", len(result.Stdout))
	}
}

func TestSecondUserIsRefusedByDefault(t *testing.T) {
	mounttest.NeedRoot(t)
	d := mounttest.Mount(t, copyOf(t, demoRun))
	wantFrames(t, "the owner", readFile(t, d.Path(framesNPY)))
	wantRefused(t, catAsGuest(t, d.Path(framesNPY)))
}

func TestAllowOtherFollowsTheSourcesPermissions(t *testing.T) {
	mounttest.NeedRoot(t)
	const team = 4242
	runs := mounttest.TempDir(t)
	mounttest.Output(t, mounttest.Shell(t, runs, `
		for name in public private-file private-folder team; do cp -Rp "$1" $name; done
		chmod 600 private-file/*AGIPD00-S00001.h5
		chmod 700 private-folder
		chgrp 4242 team/*; chmod 640 team/*`, copyOf(t, demoRun)))
	d := mounttest.Mount(t, "--allow-other", "--refresh=20ms", runs)
	for _, run := range []string{"private-file", "private-folder", "team"} {
		wantFrames(t, "the owner", readFile(t, d.Path(run, framesNPY)))
		wantRefused(t, catAsGuest(t, d.Path(run, framesNPY)))
	}
	wantFrames(t, "a guest", []byte(catAsGuest(t, d.Path("public", framesNPY)).Stdout))
	wantFrames(t, "a guest in the group", []byte(catAsGuest(t, d.Path("team", framesNPY), team).Stdout))
	wantRefused(t, catAsGuest(t, d.Path(".runfs/errors.log")))

	noError(t, os.Chmod(filepath.Join(runs, "public"), 0o700))
	mounttest.Eventually(t, "the guest is shut out", func() bool { return catAsGuest(t, d.Path("public", framesNPY)).Code != 0 })
}

func TestPublicFileDoesNotVouchForThePrivateOneWhoseNameItTook(t *testing.T) {
	mounttest.NeedRoot(t)
	const image = "latest.h5/entry/image/data.npy"
	source := copyOf(t, mounttest.Path("testdata/plain"))
	mounttest.Output(t, mounttest.Shell(t, source, `chmod 600 tree.h5; ln -s tree.h5 latest.h5`))
	d := mounttest.Mount(t, "--allow-other", "--refresh=1h", source)
	readFile(t, d.Path(image))
	mounttest.Output(t, mounttest.Shell(t, source, `ln -sf types.h5 latest.h5`))
	wantRefused(t, catAsGuest(t, d.Path(image)))
}

// Some machines, containers above all, keep /dev/fuse for root. There a user must be told so.
// Without udev, /dev/fuse is root's alone. A mount namespace of the test's own has it as distributions do.
func TestOrdinaryUserMountsThroughFusermount(t *testing.T) {
	mounttest.NeedRoot(t)
	mounttest.NeedFUSE(t)
	mounttest.NeedPrograms(t, "fusermount3", "unshare", "setpriv", "findmnt")
	const script = `mount -t tmpfs -o mode=1777 none "$PWD"; cd "$PWD"
		mknod -m 666 fuse c 10 229; mount --bind fuse /dev/fuse
		exec setpriv --reuid 65534 --regid 65534 --clear-groups "$2" exec --mountpoint mnt "$0" -- \
			sh -ec 'findmnt -no FSTYPE,OPTIONS "$RUNFS_ROOT" >&2; cat "$RUNFS_ROOT/$0"' "$1"`
	result := mounttest.Run(t, mounttest.Shell(t, mounttest.TempDir(t), `unshare --mount sh -ec "$@"`, script, copyOf(t, demoRun), framesNPY, mounttest.Binary(t)))
	wantText(t, result.Stderr, "fuse.runfs", "user_id=65534")
	wantFrames(t, "the user", []byte(result.Stdout))
	if result.Code != 0 {
		t.Errorf("exit code %d: %s", result.Code, result.Stderr)
	}
}

func TestOrdinaryUserMountsOrIsToldWhyNot(t *testing.T) {
	mounttest.NeedPrograms(t, "fusermount3")
	root, source := mounttest.Mountpoint(t), copyOf(t, demoRun)
	noError(t, os.Chmod(filepath.Dir(root), 0o777))
	asUser := func(args ...string) *exec.Cmd { return unprivileged(mounttest.Command(t, args...)) }
	if mounttest.Run(t, unprivileged(exec.Command("test", "-r", "/dev/fuse", "-a", "-w", "/dev/fuse"))).Code != 0 {
		t.Log("ordinary users may not open /dev/fuse here, so only the message is checked")
		wantFailure(t, mounttest.Run(t, asUser("mount", source, root)), exitFailure, "/dev/fuse", "permission denied")
		return
	}
	d := mounttest.Serve(t, root, asUser("mount", source, root))
	wantFrames(t, "the user", []byte(mounttest.Output(t, unprivileged(exec.Command("cat", d.Path(framesNPY))))))
	mounttest.Output(t, asUser("unmount", root))
	wantCleanExit(t, d)
}
