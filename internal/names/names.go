// Package names carries the data's own names in paths and in messages.
package names

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

func isHex(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 }

func isEscape(text string) bool {
	return len(text) >= 3 && text[0] == '%' && isHex(text[1]) && isHex(text[2])
}

// Encode percent-encodes what a path cannot carry of one name.
func Encode(name string) string {
	switch name {
	case ".", "..":
		return strings.Repeat("%2E", len(name))
	case ".runfs":
		return "%2Erunfs"
	}
	return escape(name, func(i int, r rune) bool {
		return unicode.IsControl(r) || r == '/' || r == '@' && i == 0 || isEscape(name[i:])
	})
}

// IsUnsafe reports whether a character could break a line, reorder it, or steer a terminal.
func IsUnsafe(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable percent-encodes what IsUnsafe, and bytes that are not UTF-8, for text from a file in a report.
func Printable(text string) string {
	return escape(text, func(_ int, r rune) bool { return IsUnsafe(r) || r == utf8.RuneError })
}

// Clip cuts a text that is longer than so many bytes, and marks the cut.
func Clip(text string, mostBytes int) string {
	if len(text) <= mostBytes {
		return text
	}
	return strings.ToValidUTF8(text[:mostBytes], "") + "…"
}

func escape(text string, needed func(i int, r rune) bool) string {
	var out strings.Builder
	done := 0
	for i, r := range text {
		if !needed(i, r) {
			continue
		}
		out.WriteString(text[done:i])
		_, size := utf8.DecodeRuneInString(text[i:])
		done = i + size
		for _, b := range []byte(text[i:done]) {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Unescape replaces every percent-encoded byte.
func Unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if isEscape(text[i:]) {
			value, _ := strconv.ParseUint(text[i+1:i+3], 16, 8)
			c, i = byte(value), i+2
		}
		out = append(out, c)
	}
	return string(out)
}

// Decode undoes Encode. It refuses other spellings, so that an object has one path.
func Decode(name string) (string, bool) {
	decoded := Unescape(name)
	return decoded, Encode(decoded) == name
}

// EncodePath encodes each name in a path.
func EncodePath(path string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		parts[i] = Encode(part)
	}
	return strings.Join(parts, "/")
}

// Number parses a decimal number in its shortest spelling, as trains and parts are named.
func Number(name string) (uint64, bool) {
	n, err := strconv.ParseUint(name, 10, 64)
	return n, err == nil && (name[0] != '0' || len(name) == 1)
}

// Suggest returns "; did you mean X?" for the nearest candidate, or "" if none is near.
func Suggest(typed string, candidates []string) string {
	typed = strings.ToLower(typed)
	best, least := "", len(typed)/2+2
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := min(
			levenshtein.ComputeDistance(typed, lower),
			levenshtein.ComputeDistance(typed, strings.TrimSuffix(lower, ".value")))
		if len(typed) > 2 && strings.Contains(lower, typed) {
			distance = min(distance, 3)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + Printable(best) + "?"
}
