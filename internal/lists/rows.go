package lists

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"runfs/internal/fault"
	"runfs/internal/usertext"
)

const (
	maxRowBytes = 1 << 20
	// maxRowLines bounds a quoted cell with line breaks.
	maxRowLines = 100
)

// rows reads a table row by row, past comments and blank rows. encoding/csv would not do: it either
// refuses a quote inside a cell, or lets a space after a closing quote swallow the lines that follow.
type rows struct {
	ctx        context.Context
	lines      *bufio.Scanner
	linesRead  int
	separators string

	line  int      // on which the row starts
	text  []byte   // of the row
	cells [][]byte // without quotes, surrounding spaces, and the empty cells at the end
	err   error
}

func newRows(ctx context.Context, file io.Reader) *rows {
	lines := bufio.NewScanner(usertext.NewReader(bufio.NewReaderSize(file, 1<<20)))
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(scanLine)
	return &rows{ctx: ctx, lines: lines, separators: "\t;,"}
}

// scanLine is bufio.ScanLines for any line ends.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	for i, c := range data {
		switch {
		case c != '\n' && c != '\r':
		case c == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (r *rows) scan() bool {
	if r.linesRead++; r.linesRead%4096 == 0 && r.ctx.Err() != nil {
		r.err = r.ctx.Err()
		return false
	}
	// After a failed read, a Scanner still gives the part of a line that it has.
	if r.lines.Scan() && r.lines.Err() == nil {
		return true
	}
	if r.err = r.lines.Err(); errors.Is(r.err, bufio.ErrTooLong) {
		r.err = fault.New(fault.ErrInvalid, "line %d: it is longer than %d bytes", r.linesRead, maxRowBytes)
	}
	return false
}

func (r *rows) next() bool {
	for r.scan() {
		r.line, r.text = r.linesRead, append(r.text[:0], r.lines.Bytes()...)
		if bytes.HasPrefix(trim(r.text), []byte("#")) {
			continue
		}
		var closed bool
		for r.cells, closed = split(r.cells[:0], r.text, r.separators); !closed; r.cells, closed = split(r.cells[:0], r.text, r.separators) {
			if r.linesRead-r.line == maxRowLines || len(r.text) > maxRowBytes || !r.scan() {
				if r.err == nil {
					r.err = invalid(r.line, errors.New("a quote opens here and does not close"))
				}
				return false
			}
			r.text = append(append(r.text, '\n'), r.lines.Bytes()...)
		}
		if len(r.cells) > 0 {
			return true
		}
	}
	return false
}

// isQuotedComment reports whether the row may be a comment that a spreadsheet has put in quotes.
func (r *rows) isQuotedComment() bool { return bytes.HasPrefix(r.cells[0], []byte("#")) }

func invalid(line int, cause error) error {
	return fault.New(fault.ErrInvalid, "line %d: %w", line, cause)
}

// split appends the cells of a row, but for the empty ones at its end. It reports whether all quotes close.
func split(cells [][]byte, text []byte, separators string) (_ [][]byte, closed bool) {
	used := 0
	for more := true; more; {
		start := len(text) - len(bytes.TrimLeft(text, " "))
		quoted, end := start < len(text) && text[start] == '"', start
		if quoted {
			if end = closingQuote(text, start); end < 0 {
				return cells, false
			}
		}
		quoteEnd := end
		for end < len(text) && strings.IndexByte(separators, text[end]) < 0 {
			end++
		}
		cell := trim(text[start:end])
		if quoted && len(trim(text[quoteEnd:end])) == 0 {
			cell = trim(text[start+1 : quoteEnd-1])
		} else if quoted && bytes.Contains(cell, []byte("\n")) {
			return cells, false // the quote that ended it belongs to another row
		}
		cells = append(cells, cell)
		if len(cell) > 0 {
			used = len(cells)
		}
		text, more = text[min(end+1, len(text)):], end < len(text)
	}
	return cells[:used], true
}

// closingQuote returns the position after the quote that closes the one at start, or -1.
func closingQuote(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i++; i == len(text) || text[i] != '"' {
			return i
		}
	}
	return -1
}

// trim also drops what cannot be seen: a byte-order mark of a file that was appended, and DOS's end of file.
func trim(text []byte) []byte {
	isPlain := func(c byte) bool { return c > ' ' && c < 0x7f }
	if len(text) == 0 || isPlain(text[0]) && isPlain(text[len(text)-1]) {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a' })
}
