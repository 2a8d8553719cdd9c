package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/spf13/pflag"

	"runfs/internal/mounttest"
)

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	man := strings.ReplaceAll(runfs(t, "man").Stdout, `\-`, "-")
	manual := string(readFile(t, mounttest.Path("docs/commands.md")))
	for _, cmd := range newRootCommand().Commands() {
		help := runfs(t, cmd.Name(), "--help")
		if help.Code != 0 {
			t.Errorf("%s --help exited with %d", cmd.Name(), help.Code)
		}
		if cmd.IsAdditionalHelpTopicCommand() {
			continue
		}
		wantText(t, help.Stdout, "Examples:\n  runfs "+cmd.Name())
		wantText(t, manual, "`runfs "+cmd.Name())
		if !cmd.IsAvailableCommand() {
			continue
		}
		wantText(t, man, `.SS "runfs `+cmd.Name())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			wantText(t, man, "--"+flag.Name)
			wantText(t, manual, "--"+flag.Name)
		})
	}
	wantText(t, runfs(t, "--help").Stdout, "Exit codes:")
	wantText(t, runfs(t, "completion", "bash").Stdout, "-F _runfs runfs")
}

func TestVersion(t *testing.T) {
	wantText(t, runfs(t, "version").Stdout, "runfs devel (go")
	if got, want := runfs(t, "--version"), runfs(t, "version"); got != want {
		t.Errorf("--version gave %+v, want %+v", got, want)
	}
	version = "1.2.3"
	defer func() { version = "" }()
	if got := versionName(); got != "1.2.3" {
		t.Errorf("a release calls itself %q", got)
	}
}

func TestWrongCommandLines(t *testing.T) {
	for line, cause := range map[string]string{
		"mout":                       "Did you mean this? mount",
		"mount only-one":             "a SOURCE and a MOUNTPOINT",
		"mount --nope a b":           "unknown flag: --nope",
		"mount --cache-size 256 a b": "from 1MiB",
		"mount --refresh 0 a b":      "positive duration",
		"mount --log-level loud a b": "debug, info, warn or error",
		"unmount":                    "one MOUNTPOINT",
		"ls":                         "a SOURCE",
		"cat a":                      "a SOURCE and a PATH",
		"check":                      "a SOURCE",
		"exec a true":                "then --",
		"exec a --":                  "then a COMMAND",
		"exec -- true":               "a SOURCE",
		"demo a b":                   "at most one",
		"completion csh":             "bash, zsh or fish",
		"version 2":                  "runfs version --help",
	} {
		wantFailure(t, runfs(t, strings.Fields(line)...), exitUsage, cause)
	}
}

func TestBadSources(t *testing.T) {
	folder := mounttest.TempDir(t)
	text, locked, mountpoint := filepath.Join(folder, "text.h5"), filepath.Join(folder, "locked.h5"), filepath.Join(folder, "mnt")
	noError(t, os.WriteFile(text, []byte(strings.Repeat("not that\n", 100)), 0o644))
	noError(t, os.WriteFile(locked, readFile(t, mounttest.Path("testdata/plain/tree.h5")), 0))
	for source, causes := range map[string][]string{
		filepath.Join(folder, "absent\x1b[2J\n"): {"absent", "no such file"},
		text:                                     {"text.h5", "HDF5"},
		locked:                                   {"locked.h5", "permission denied"},
	} {
		for _, args := range [][]string{
			{"mount", source, mountpoint}, {"mount", "--daemon", source, mountpoint},
			{"ls", source}, {"cat", source, "x"}, {"check", source}, {"exec", source, "--", "true"},
		} {
			wantFailure(t, mounttest.Run(t, unprivileged(mounttest.Command(t, args...))), exitFailure, causes...)
		}
	}
}

func unprivileged(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		return mounttest.As(cmd, mounttest.Nobody)
	}
	return cmd
}

func TestLs(t *testing.T) {
	if got, want := strings.Fields(runfs(t, "ls", demoRun, "aliases").Stdout), expected(t, "demo", "aliases").Names; !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantText(t, runfs(t, "ls", demoRun).Stdout, "README.txt\n", "sources\n")
	wantText(t, runfs(t, "ls", "-l", demoRun, "aliases").Stdout, " xgm -> ../"+xgmKey+"\n")
	for _, path := range []string{"/aliases/xgm/", "aliases/xgm/data.raw"} {
		wantText(t, runfs(t, "ls", "-l", demoRun, path).Stdout, " 384000 ", " data.raw\n") // 96 × 1000 × f4
	}
	wantFailure(t, runfs(t, "ls", demoRun, "sorces"), exitFailure, "sorces", "sources")
}

func TestCat(t *testing.T) {
	wantFrames(t, "cat", []byte(runfs(t, "cat", demoRun, "aliases/frames/data.npy").Stdout))
	wantFailure(t, runfs(t, "cat", demoRun, "sources"), exitFailure, "it is a folder")
	wantFailure(t, runfs(t, "cat", demoRun, "aliases/frames/@roi=999/data.npy"), exitFailure, "999")
	wantFailure(t, runfs(t, "cat", damagedCopy(t), "entry/image/data.npy"), exitFailure, "tree.h5", "chunk")
	full := mounttest.Shell(t, "/", `runfs cat "$1" info.txt > /dev/full`, demoRun)
	wantFailure(t, mounttest.Run(t, full), exitFailure, "no space left")
}

func TestTerminalGetsNoControlCharacters(t *testing.T) {
	folder, name := t.TempDir(), "\x1b]0;title\a.h5"
	noError(t, os.WriteFile(filepath.Join(folder, name), readFile(t, mounttest.Path("testdata/plain/tree.h5")), 0o644))
	if got := runfs(t, "ls", folder).Stdout; got != name+"\n" {
		t.Errorf("a pipe got %q", got)
	}
	for want, args := range map[string][]string{
		`\x1b]0;title\x07.h5`: {"ls", "-l", folder},
		`\x93NUMPY\x01\x00`:   {"cat", folder, name + "/entry/image/data.npy"},
	} {
		shown := onTerminal(t, mounttest.Command(t, args...))
		wantText(t, shown, want)
		if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("%s showed %q", args[0], shown)
		}
	}
}

func TestCheck(t *testing.T) {
	if result := runfs(t, "check", "--data", demoRun); result != (mounttest.Result{}) {
		t.Errorf("a sound run gave %+v", result)
	}
	wantText(t, onTerminal(t, mounttest.Command(t, "check", "--data", demoRun)), "Checking [", "100%")

	result := runfs(t, "check", copyOf(t, mounttest.Path("testdata/runs/faults/r0022")))
	wantFailure(t, result, exitProblems, "problems found")
	wantText(t, result.Stdout, "RAW-R0022-DET00-S00001.h5")

	empty := t.TempDir()
	noError(t, os.Mkdir(filepath.Join(empty, "r0001"), 0o755))
	wantFailure(t, runfs(t, "check", empty), exitFailure, "found no run")

	damaged := damagedCopy(t)
	if result := runfs(t, "check", damaged); result.Code != 0 {
		t.Errorf("with sound metadata, and no --data: %+v", result)
	}
	result = runfs(t, "check", "--data", damaged)
	wantFailure(t, result, exitProblems)
	wantText(t, result.Stdout, "tree.h5", "entry/image")
}

func TestSecretsOfAURLStayHidden(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(damagedCopy(t)))))
	defer server.Close()
	address := func(name string) string {
		return strings.Replace(server.URL, "://", "://me:SECRET@", 1) + "/" + name + "?signature=SECRET"
	}
	shown := runfs(t, "ls", address("absent.h5")).Stderr + runfs(t, address("tree.h5")).Stderr +
		runfs(t, "check", "--data", address("tree.h5")).Stdout
	wantText(t, shown, "absent.h5", "unknown command", "entry/image")

	d := mounttest.Mount(t, "--log-level=debug", address("tree.h5"))
	if _, err := os.ReadFile(d.Path("entry/image/data.npy")); err == nil {
		t.Error("the damaged chunk was read")
	}
	wantText(t, d.Stderr(), "entry/image/data.npy")
	shown += d.Stdout() + d.Stderr() + string(readFile(t, "/proc/mounts")) +
		string(readFile(t, d.Path(".runfs/errors.log"))) + string(readFile(t, d.Path(".runfs/status.json")))
	shown += string(readFile(t, fmt.Sprintf("/proc/%d/cmdline", d.Pid)))
	wantText(t, shown, "--log-level=debug\x00"+server.URL+"/tree.h5")
	if strings.Contains(shown, "SECRET") {
		t.Errorf("a secret is in:\n%s", shown)
	}
}

func TestDemo(t *testing.T) {
	root := mounttest.Mountpoint(t)
	d := mounttest.Serve(t, root, mounttest.Command(t, "demo", root))
	wantFrames(t, "the demo", readFile(t, d.Path(framesNPY)))
	wantText(t, d.Stdout(), demoCommands)
	for line := range strings.Lines(demoCommands) {
		switch words := strings.Fields(line); words[0] {
		case "python3":
			readFile(t, d.Path(strings.Split(line, "'")[1]))
		case "xdg-open":
			readFile(t, d.Path(words[1]))
		default:
			mounttest.NeedPrograms(t, words[0])
			mounttest.Output(t, mounttest.Shell(t, root, line))
		}
	}
	noError(t, d.Signal(os.Interrupt))
	wantCleanExit(t, d)
}

func TestDemoWithoutFUSE(t *testing.T) {
	cmd := unprivileged(mounttest.Command(t, "demo"))
	cmd.Env = []string{"PATH=/nonexistent"}
	wantText(t, mounttest.Output(t, cmd), "FUSE is not available", "apt install fuse3", "runfs demo --serve", "data.intensityTD/\n", "10000.npy\n", "10099")
}
