package fs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"runfs/internal/mounttest"
)

// These tests mount a made-up tree, served by a second copy of the test binary.
// The tests in cmd/runfs mount real data.

const fakeVariable = "RUNFS_FAKE_TREE"

func TestMain(m *testing.M) {
	if config := os.Getenv(fakeVariable); config != "" {
		if err := serveFake(config); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	if path := os.Getenv(execVariable); path != "" {
		readAndExec(path)
	}
	mounttest.Main(m)
}

type fakeConfig struct {
	Root, Controls string
	Options        Options
	NodeLimit      int
	PruneByName    bool
	OldKernel      bool
}

func serveFake(encoded string) error {
	var config fakeConfig
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		return err
	}
	config.Options.pruning = pruning{config.NodeLimit, config.PruneByName}
	config.Options.oldKernel = config.OldKernel
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	if _, _, err := PrepareMountpoint(config.Root, nil); err != nil {
		return err
	}
	server, err := serve(&fakeTree{fakeConfig: config}, config.Root, config.Options)
	if err != nil {
		return err
	}
	fmt.Println("Mounted at", config.Root)
	select {
	case <-stop:
	case <-server.Done():
	}
	return server.Unmount()
}

type fakeMount struct {
	*mounttest.Daemon
	t        testing.TB
	controls string
}

func mountFake(t testing.TB, opts Options) *fakeMount {
	t.Helper()
	config := fakeConfig{Root: mounttest.Mountpoint(t), Controls: t.TempDir(), Options: opts, OldKernel: opts.oldKernel}
	config.NodeLimit, config.PruneByName = opts.pruning.limit, opts.pruning.byName
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), fakeVariable+"="+string(must(json.Marshal(config))))
	return &fakeMount{mounttest.Serve(t, config.Root, cmd), t, config.Controls}
}

// set changes a number that the fake tree reads whenever it needs it.
func (m *fakeMount) set(control string, value int) {
	path := filepath.Join(m.controls, control)
	check(os.WriteFile(path+".new", []byte(strconv.Itoa(value)), 0o600))
	check(os.Rename(path+".new", path))
}

func (m *fakeMount) counter(name string) int64 { return m.Counter(m.t, "fuse", name) }

func (m *fakeMount) awaitCounter(name string, holds func(int64) bool) {
	m.t.Helper()
	mounttest.Eventually(m.t, name+" is as expected", func() bool { return holds(m.counter(name)) })
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
