package aliases

import (
	"slices"
	"strings"
	"unicode"
)

// Rejection is a file of which nothing is used.
type Rejection struct {
	Cause string
	words map[string]bool
}

// Rejections is those among several files.
type Rejections []Rejection

func wordsOf(text string) []string {
	return strings.FieldsFunc(Normal(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:=,"'{}[]`, r) })
}

func reject(cause, text string) Rejections {
	words := map[string]bool{}
	for _, word := range wordsOf(text) {
		words[word] = true
	}
	return Rejections{{cause, words}}
}

// MayHave reports whether a rejected file mentions a name. A later file's meaning of it
// must then not be used, since that may be other data.
func (all Rejections) MayHave(name string) bool {
	return slices.ContainsFunc(all, func(r Rejection) bool {
		return r.words != nil && !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !r.words[word] })
	})
}

// Hint ends the error for a name that is not found.
func (all Rejections) Hint() (hint string) {
	for _, r := range all {
		hint += "; " + r.Cause
	}
	return hint
}
