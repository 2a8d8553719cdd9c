package preview

import (
	"context"
	"strings"

	"runfs/internal/format"
	"runfs/internal/labelled"
)

// Statistic is a picture of one of the arrays of stats/: a number, a curve, or a map of its last two axes.
func Statistic(e labelled.Entries, name, remark string, note Note) format.Content {
	_, _, isAssembled := e.ImageAxes()
	if isAssembled {
		e.Title = assembledTitle(e, remark)
	}
	return file(e, Spec{Quantity: name, Single: true, Upward: isAssembled}, note)
}

func (s Spec) drawNumber(ctx context.Context) ([]byte, error) {
	t := s.Data.DType()
	element := make([]byte, t.Size)
	if err := s.Data.Read(ctx, 0, element); err != nil {
		return nil, err
	}
	f := newFigure(s.Title, s.Note)
	writeCentred(f.body, strings.TrimSpace(s.quantity()+" = "+tickText(t, element)+" "+s.Units), pictureHeight/2, 28, black)
	return encodePadded(f.finish())
}
