package tables

import (
	"context"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// Scalars is a column of a source's table: numbers, or padded text.
type Scalars struct {
	Name string
	labelled.Entries
}

// ScalarsOf is the column of a key that has scalars, and at most one a train if onePerTrain.
// If its type or units change, as between joined runs, it has a column for each form, which is named after that.
func ScalarsOf(ctx context.Context, key view.View, onePerTrain bool) ([]Scalars, error) {
	e, err := key.Entries(ctx)
	if err != nil || e.Scale.Mixed || onePerTrain && !e.Rows.AtMostOne() {
		return nil, err
	}
	forms, err := scalarForms(ctx, key, e)
	columns := make([]Scalars, len(forms))
	for i := 0; i < len(forms) && err == nil; i++ {
		columns[i].Name = strings.TrimSuffix(e.Key, ".value")
		if len(forms) > 1 {
			columns[i].Name, err = withForm(columns[i].Name, forms[i])
		}
		if err == nil {
			columns[i].Entries, err = forms[i].Padded(ctx)
		}
	}
	return columns, err
}

// scalarForms is a key's entries, apart for each form that they have. It is empty unless all are scalars.
func scalarForms(ctx context.Context, key view.View, e labelled.Entries) (forms []labelled.Entries, err error) {
	if forms = []labelled.Entries{e}; e.Values == nil {
		if forms, err = key.Forms(ctx); err != nil {
			return nil, err
		}
	}
	for _, form := range forms {
		if form.Values == nil || len(form.EntryShape()) > 0 || !form.HasArray() || form.Values.DType().Kind == array.Void {
			return nil, nil
		}
	}
	if e.Refusal != nil {
		return nil, e.Refusal
	}
	return forms, nil
}

func withForm(name string, e labelled.Entries) (string, error) {
	label, err := e.Describe()
	return name + " (" + strings.TrimSpace(e.Values.DType().Name()+" "+label.Units) + ")", err
}
