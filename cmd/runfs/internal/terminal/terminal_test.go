package terminal

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"μJ \ufffd":         "μJ \ufffd",
		"a\x1b[2J\n\t\r":    `a\x1b[2J\x0a\x09\x0d`,
		"\x7f\x9b\u009b":    `\x7f\x9b\u009b`,
		"\u202egnp.\xce":    `\u202egnp.\xce`,
		"\x93NUMPY\x01\x00": `\x93NUMPY\x01\x00`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzEscaperIgnoresHowWritesAreCut(f *testing.F) {
	f.Add([]byte("μ€😀\u009b\x1b\n\xe2\x82"), 1)
	f.Add([]byte("a😀\xff\u202e"), 2)
	f.Fuzz(func(t *testing.T, text []byte, step int) {
		var out bytes.Buffer
		w := &escaper{w: &out}
		for rest := text; len(rest) > 0; {
			n, _ := w.Write(rest[:min(max(step, 1), len(rest))])
			rest = rest[n:]
		}
		w.Close()
		acts := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if got := out.String(); got != string(appendEscaped(nil, text, true)) || !utf8.ValidString(got) || strings.ContainsFunc(got, acts) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestBarShowsOnlyOnATerminal(t *testing.T) {
	var out bytes.Buffer
	bar := NewBar(&out, "Work")
	bar.Update(1, 2)
	bar.Clear()
	if out.Len() != 0 {
		t.Errorf("wrote %q to a pipe", out.String())
	}
	bar.w = &out
	bar.Update(1, 2)
	bar.Clear()
	if want := "\r\x1b[KWork [===============               ]  50%\r\x1b[K"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
