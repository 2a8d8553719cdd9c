package selector

import (
	"slices"
	"strings"
	"unicode"

	"runfs/internal/fault"
)

// Named is the row of a selector, with or without its @ and its argument.
func Named(text string) (Row, error) { return rowOf(text, 0) }

func rowOf(text string, place Places) (Row, error) {
	name, _, _ := strings.Cut(strings.TrimPrefix(text, "@"), "=")
	i := slices.IndexFunc(Table, func(row Row) bool { return row.Name == name })
	if i < 0 {
		return Row{}, fault.New(fault.ErrNotFound, "unknown selector %q; %s", text, suggest(name, place))
	}
	return Table[i], nil
}

// WithFormat adds @format, which may stand in any folder, unless the rows have it.
func WithFormat(rows []Row) []Row {
	format, _ := Named("format")
	if slices.ContainsFunc(rows, func(row Row) bool { return row.Name == format.Name }) {
		return rows
	}
	return append(rows, format)
}

// TakesREF reports whether the selector's argument may name another key.
func (r Row) TakesREF() bool { return strings.Contains(r.Form, "=REF") || r.Name == "require" }

// Forms is the examples in its Form. Capitals in them stand for the user's own words.
func (r Row) Forms() (all []string) {
	for word := range strings.FieldsSeq(r.Form) {
		if name, _, _ := strings.Cut(strings.TrimRight(word, ","), "="); name == "@"+r.Name {
			all = append(all, strings.TrimRight(word, ","))
		}
	}
	return all
}

// Words is the arguments that are fixed words, such as the train of @sum=train.
func (r Row) Words() (all []string) {
	if _, choices, ok := strings.Cut(r.Form, "with one of "); ok {
		return strings.Fields(strings.ReplaceAll(choices, ",", ""))
	}
	for _, form := range r.Forms() {
		if _, word, _ := strings.Cut(form, "="); word != "" && strings.TrimFunc(word, unicode.IsLower) == "" {
			all = append(all, word)
		}
	}
	return all
}
