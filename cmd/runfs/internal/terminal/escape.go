// Package terminal keeps a file's bytes from acting on a terminal, and draws progress on one.
package terminal

import (
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"

	"runfs/internal/names"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Escape replaces control characters, marks that reorder text and bytes that are
// not UTF-8 with escapes such as \x1b. The result is one line.
func Escape(text string) string {
	return string(appendEscaped(nil, []byte(text), false))
}

func appendEscaped(out, text []byte, keepLayout bool) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case keepLayout && (r == '\n' || r == '\t'):
			out = append(out, text[0])
		case size == 1 && (r == utf8.RuneError || names.IsUnsafe(r)):
			out = fmt.Appendf(out, `\x%02x`, text[0])
		case names.IsUnsafe(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return out
}

// Guard returns a writer to w. If w is a terminal it escapes as Escape does, but
// keeps tabs and newlines. Close writes what is held back, and leaves w open.
func Guard(w io.Writer) io.WriteCloser {
	if Is(w) {
		return &escaper{w: w}
	}
	return plain{w}
}

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

type escaper struct {
	w    io.Writer
	held []byte // the start of a character that the next write may complete
}

func (e *escaper) Write(p []byte) (int, error) {
	e.held = append(e.held, p...)
	if err := e.flush(wholeCharacters(e.held)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (e *escaper) Close() error { return e.flush(len(e.held)) }

func (e *escaper) flush(n int) error {
	_, err := e.w.Write(appendEscaped(nil, e.held[:n], true))
	e.held = e.held[:copy(e.held, e.held[n:])]
	return err
}

// wholeCharacters returns the length of text without a last, incomplete character.
func wholeCharacters(text []byte) int {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
