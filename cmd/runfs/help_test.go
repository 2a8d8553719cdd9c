package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"runfs/internal/mounttest"
	"runfs/internal/selector"
)

func TestHelpOnSelectors(t *testing.T) {
	all := runfs(t, "help", "selectors").Stdout
	for _, row := range selector.Table {
		wantLine(t, all, "@"+row.Name+" ", row.Help)
	}
	wantText(t, runfs(t, "help", "@by").Stdout, "@by=cell", "a key or a dataset", "A REF is")
	wantText(t, runfs(t, "help", "roi").Stdout, "@roi=0:8,5:10")
	wantText(t, runfs(t, "help", "cat").Stdout, "runfs cat SOURCE PATH")
	wantText(t, runfs(t, "help").Stdout, "runfs selectors", "mount")
	wantFailure(t, runfs(t, "help", "@indx"), exitUsage, "did you mean @index?")
	wantFailure(t, runfs(t, "help", "mont"), exitUsage, `no command "mont"`)
}

// shells has what starts each with completion, and no settings of the user's.
var shells = map[string]struct {
	args  []string
	setUp string
}{
	"bash": {[]string{"--norc", "-i"}, ". <(runfs completion bash)"},
	"zsh":  {[]string{"-f", "-i"}, "autoload compinit; compinit -u -D; . <(runfs completion zsh)"},
	"fish": {[]string{"--no-config", "-i"}, "runfs completion fish | source"},
}

// Each line is typed into a real shell. It then runs a runfs that only notes its arguments.
func TestCompletionInShells(t *testing.T) {
	folder := filepath.Dir(copyOf(t, demoRun))
	mounttest.Output(t, mounttest.Shell(t, folder, `mkdir bin odd; cp "$2" 'odd/my $(scan).h5'
		printf '#!/bin/bash\ncase $1 in __complete*|completion) exec %q "$@";; esac\nIFS="|"; echo "$*" >> "$NOTES"\n' "$1" > bin/runfs; chmod +x bin/runfs`,
		mounttest.Binary(t), mounttest.Path("testdata/plain/tree.h5")))
	lines := [][2]string{
		{"cat r0042 inf\ttx\tnext", "cat|r0042|info.txt|next"},
		{"ls r0042 sou\tSA1_XTD2_X\tDOO\tMAIN:o\tdata.intensityT\t@ind\t0:5/stat\t", "ls|r0042|" + xgmKey + "/@index=0:5/stats/"},
		{"cat r0042 ali\tfram\t@vali\t@where=mot\t,0:1/data.ma\t", "cat|r0042|aliases/frames/@valid/@where=motor,0:1/data.mat"},
		{"export r0042 aliases/frames/@format=za\t od\tx --format=multi\t", "export|r0042|aliases/frames/@format=zarr/|odd/x|--format=multitiff"},
		{"cat odd my\tent\t@he\t", "cat|odd|my $(scan).h5/entry/@help"},
		{"help @histo\t", "help|@histogram"},
	}
	for name, shell := range shells {
		t.Run(name, func(t *testing.T) {
			mounttest.NeedPrograms(t, name)
			home := t.TempDir()
			notes := filepath.Join(home, "notes")
			cmd := exec.Command(name, shell.args...)
			cmd.Dir, cmd.Env = folder, []string{"PATH=" + folder + "/bin:" + os.Getenv("PATH"), "HOME=" + home, "NOTES=" + notes, "TERM=dumb", "LC_ALL=C.UTF-8"}
			keyboard := startOnTerminal(t, cmd)
			var want string
			for _, line := range append([][2]string{{"ready; " + shell.setUp + "; runfs set", "ready\nset"}}, lines...) {
				_, err := io.WriteString(keyboard, "runfs "+line[0]+"\r")
				noError(t, err)
				want += line[1] + "\n"
				var got []byte
				mounttest.Eventually(t, "the shell has run "+line[0], func() bool {
					got, _ = os.ReadFile(notes)
					return strings.Count(string(got), "\n") >= strings.Count(want, "\n")
				})
				if string(got) != want {
					t.Errorf("after %q the commands were\n%s", line[0], got)
					want = string(got)
				}
			}
		})
	}
}

// startOnTerminal runs an interactive program until the test ends. What it shows is logged if the test fails.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) (keyboard io.Writer) {
	screen, terminal := newTerminal(t)
	noError(t, pty.Setsize(screen, &pty.Winsize{Rows: 50, Cols: 300}))
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = terminal, terminal, terminal, &syscall.SysProcAttr{Setctty: true}
	p := mounttest.Start(t, cmd)
	terminal.Close()
	var shown []byte
	var reading sync.WaitGroup
	reading.Go(func() { shown, _ = io.ReadAll(screen) }) // ends with EIO
	t.Cleanup(func() {
		_ = p.Kill()
		reading.Wait()
		if t.Failed() {
			t.Logf("the terminal showed %.3000q", shown)
		}
	})
	return screen
}
