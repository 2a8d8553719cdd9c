package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	barWidth       = 30
	labelWidth     = 41 // so that a line fits 80 columns
	redrawInterval = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// Bar is a progress bar on one line. It is safe for concurrent use.
type Bar struct {
	w     io.Writer // nil if there is no terminal
	label string

	mu    sync.Mutex
	drawn time.Time // zero while the line is clear
	taken bool      // by ShowPass
}

// NewBar returns a bar on w, which draws nothing unless w is a terminal.
func NewBar(w io.Writer, label string) *Bar {
	if !Is(w) {
		w = nil
	}
	return &Bar{w: w, label: Escape(label)}
}

// Update shows that done of total units of work are finished.
func (b *Bar) Update(done, total int64) {
	if b.w == nil || total <= 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.taken && (done >= total || time.Since(b.drawn) >= redrawInterval) {
		b.draw(b.label, done, total)
	}
}

// ShowPass shows a pass that the work is waiting for, in place of updates, until Clear.
func (b *Bar) ShowPass(name string, done, total int64) {
	if b.w == nil || total <= 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	label := []rune(Escape(name))
	if len(label) > labelWidth {
		label = append([]rune("…"), label[len(label)-labelWidth+1:]...)
	}
	b.taken = true
	b.draw(string(label), done, total)
}

func (b *Bar) draw(label string, done, total int64) {
	b.drawn = time.Now()
	share := min(max(float64(done)/float64(total), 0), 1)
	filled := strings.Repeat("=", int(share*barWidth))
	_, _ = fmt.Fprintf(b.w, "%s%s [%-*s] %3d%%", eraseLine, label, barWidth, filled, int(share*100))
}

// Clear erases the bar, until the next Update.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taken = false
	if !b.drawn.IsZero() {
		_, _ = io.WriteString(b.w, eraseLine)
		b.drawn = time.Time{}
	}
}
