package lists

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// mostTitleRows is how far down a header may stand.
const mostTitleRows = 100

// title is a row above the header.
type title struct {
	line int
	text []byte
}

// findLayout reads up to the header, or up to the first train ID of a list that has none.
// It returns nil for a list without rows.
func findLayout(r *rows) (*layout, error) {
	var titles []title
	for len(titles) <= mostTitleRows && r.next() {
		if header := headerOf(r); header != nil {
			return header, header.refuseDataAmong(titles, r.separators)
		}
		if decimal.Match(r.cells[0]) {
			if len(titles) > 0 { // which may be the name of another column
				break
			}
			return &layout{width: 1, train: []int{0}}, nil
		}
		if !r.isQuotedComment() && !bytes.HasPrefix(r.text, []byte("sep=")) { // Excel's hint
			titles = append(titles, title{r.line, bytes.Clone(r.text)})
		}
	}
	if r.err != nil || len(titles) == 0 {
		return nil, r.err
	}
	return nil, invalid(titles[0].line, fmt.Errorf(
		"%s is neither a train ID, in plain digits, nor a header with train_id, between commas, semicolons or tabs, nor a title above such a header; a comment starts with #",
		quote(titles[0].text)))
}

// headerOf is nil unless the row names the train IDs. Then it also sets the separator.
func headerOf(r *rows) *layout {
	for _, separator := range []string{"\t", ";", ","} {
		cells, _ := split(nil, r.text, separator)
		names := make([]Column, len(cells))
		for i, cell := range cells {
			names[i] = columnOf(string(cell))
		}
		if slices.Contains(names, TrainID) {
			if len(names) > 1 {
				r.separators = separator
			}
			return layoutOf(names, r.text)
		}
	}
	return nil
}

// columnOf takes "Train ID", "train-id" and "trainId" for train_id. It is empty for a column that does not count.
func columnOf(name string) Column {
	letters := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '_' || r == '-' {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	for _, column := range []Column{TrainID, Entry, PulseID, CellID} {
		if letters(name) == letters(string(column)) {
			return column
		}
	}
	return ""
}

// refuseDataAmong keeps rows from being dropped as titles, where a sheet was sorted along with its header.
func (l *layout) refuseDataAmong(titles []title, separators string) error {
	for _, row := range titles {
		cells, _ := split(nil, row.text, separators)
		if _, _, err := l.item(cells); err == nil {
			return invalid(row.line, fmt.Errorf("%s looks like data, but stands above the header; move it below, or start it with #", quote(row.text)))
		}
	}
	return nil
}
