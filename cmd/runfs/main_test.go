package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/creack/pty"

	"runfs/internal/mounttest"
)

func TestMain(m *testing.M) { mounttest.Main(m) }

var demoRun = mounttest.Path("testdata/demo/r0042")

const (
	framesKey = "sources/SPB_DET_AGIPD1M-1/DET/0CH0:xtdf/image.data"
	framesNPY = framesKey + "/data.npy"
	xgmKey    = "sources/SA1_XTD2_XGM/DOOCS/MAIN:output/data.intensityTD"
)

// expectation is a line of a cases.jsonl: what h5py or EXtra-data read from a fixture.
type expectation struct {
	Path   string
	Names  []string
	Array  *struct{ Digest string }
	Sparse *struct{ Digest string }
	CSV    *struct{ Rows [][]string }
}

// expected merges what the cases of a folder of testdata say about a path.
func expected(t testing.TB, folder, path string) (found expectation) {
	t.Helper()
	for line := range bytes.Lines(readFile(t, mounttest.Path("testdata", folder, "cases.jsonl"))) {
		var about struct{ Path string }
		noError(t, json.Unmarshal(line, &about))
		if about.Path == path {
			noError(t, json.Unmarshal(line, &found))
		}
	}
	if found.Path == "" {
		t.Fatalf("testdata/%s has no case for %s", folder, path)
	}
	return found
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func (e expectation) matches(npy []byte) bool {
	const fixedHeader = 10
	if len(npy) < fixedHeader {
		return false
	}
	return digestOf(npy[min(len(npy), fixedHeader+int(binary.LittleEndian.Uint16(npy[8:]))):]) == e.Array.Digest
}

func wantFrames(t *testing.T, how string, npy []byte) {
	t.Helper()
	if !expected(t, "demo", framesNPY).matches(npy) {
		t.Errorf("%s gave %d bytes that are not the demo's frames", how, len(npy))
	}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	noError(t, err)
	return data
}

func openFile(t testing.TB, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	noError(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// copyOf copies a folder of testdata to where a test may change it and other users may read it.
func copyOf(t testing.TB, folder string) string {
	t.Helper()
	to := filepath.Join(mounttest.TempDir(t), filepath.Base(folder))
	mounttest.Output(t, mounttest.Shell(t, "/", `cp -Rp "$1" "$2"; chmod -R u+w,a+rX "$2"; touch -d yesterday "$2"/*`, folder, to))
	return to
}

// damagedCopy returns a copy of tree.h5 in which the first chunk of entry/image is spoilt.
func damagedCopy(t *testing.T) string {
	t.Helper()
	path := filepath.Join(copyOf(t, mounttest.Path("testdata/plain")), "tree.h5")
	first := expected(t, "plain", "entry/image/chunks/index.csv").CSV.Rows[0]
	offset, err := strconv.Atoi(first[4])
	noError(t, err)
	data := readFile(t, path)
	data[offset+20] ^= 0x55
	noError(t, os.WriteFile(path, data, 0o644))
	return path
}

func runfs(t testing.TB, args ...string) mounttest.Result {
	t.Helper()
	return mounttest.Run(t, mounttest.Command(t, args...))
}

// wantFailure checks for an exit code and one harmless line that names the cause.
func wantFailure(t *testing.T, result mounttest.Result, code int, causes ...string) {
	t.Helper()
	line := strings.TrimSuffix(result.Stderr, "\n")
	if result.Code != code || !strings.HasPrefix(line, "runfs: ") || strings.ContainsFunc(line, unicode.IsControl) {
		t.Errorf("want exit code %d and one line, got %d and %q", code, result.Code, result.Stderr)
	}
	wantText(t, line, causes...)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.2000q", part, text)
		}
	}
}

// onTerminal runs cmd with its output on a terminal, and returns what that received.
func onTerminal(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	screen, terminal := newTerminal(t)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	mounttest.Start(t, cmd)
	terminal.Close()
	text, _ := io.ReadAll(screen) // ends with EIO
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func newTerminal(t *testing.T) (screen, terminal *os.File) {
	t.Helper()
	screen, terminal, err := pty.Open()
	if err != nil {
		mounttest.Missing(t, "no terminal: %v", err)
	}
	t.Cleanup(func() { screen.Close(); terminal.Close() })
	return screen, terminal
}
