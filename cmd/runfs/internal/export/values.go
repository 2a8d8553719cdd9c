package export

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"runfs/layout"
)

// valuesName is where a key or a dataset has all its values in each format.
var valuesName = map[Format]string{NPY: "data.npy", Raw: "data.raw", CSV: "data.csv", TIFF: "frames", Zarr: "data.zarr"}

// array names a companion. Those of a raw export are raw too.
func (w *walker) array(stem string) string {
	if w.opts.Format == Raw {
		return stem + ".raw"
	}
	return stem + ".npy"
}

// cannotHold tells a form that the data does not have from data that cannot be read.
func cannotHold(err error) bool {
	return errors.Is(err, layout.ErrNotFound) || errors.Is(err, layout.ErrUnsupported) || errors.Is(err, layout.ErrTooLarge)
}

// values exports a key or a dataset: the first form that it has, and the companions.
func (w *walker) values(p place) error {
	companions := []string{"info.json", w.array("train_ids"), w.array("counts")}
	form, err := w.firstOf(p, valuesName[w.opts.Format], "data.npy", "data.json", "trains")
	if errors.Is(err, layout.ErrNotFound) {
		w.notes.add("no values to write, so only info.json is", p.Path(), allExamples)
		return w.take(p, companions...)
	}
	if err != nil {
		return err
	}
	name := path.Base(form.to)
	if name == "trains" {
		w.notes.add("written as a file for each train, since entries change in shape or type", p.Path(), fewExamples)
	} else if name != valuesName[w.opts.Format] {
		w.noteInstead(name, p)
	}
	if name != "trains" && name != "data.csv" && name != "data.zarr" { // These have the IDs in them.
		companions = append(companions, w.array("entry_train_ids"))
	}
	if err := w.visit(form); err != nil {
		return err
	}
	return w.take(p, companions...)
}

// firstOf returns the first name that can hold the data. If none can, a
// reason such as an unknown type counts for more than a name's absence.
func (w *walker) firstOf(p place, names ...string) (place, error) {
	var reason error
	for _, name := range names {
		form, err := w.child(p, name)
		if !cannotHold(err) {
			return form, err
		}
		if reason == nil || !errors.Is(err, layout.ErrNotFound) {
			reason = err
		}
	}
	return p, reason
}

// arrayFile exports a listed .npy or .raw file as its twin in the format, once for the pair.
func (w *walker) arrayFile(p place, name string) error {
	stem := strings.TrimSuffix(name, path.Ext(name))
	if name != stem+".npy" {
		if _, err := w.child(p, stem+".npy"); err == nil {
			return nil // Wherever a .raw file is listed, its twin is too.
		}
	}
	wanted := stem + "." + string(w.opts.Format)
	if w.excludes(path.Join(p.to, wanted)) {
		return nil
	}
	form, err := w.firstOf(p, wanted, name)
	if err != nil {
		return err
	}
	if path.Base(form.to) != wanted {
		w.noteInstead(path.Ext(name), form)
	}
	return w.visit(form)
}

func (w *walker) noteInstead(written string, p place) {
	w.notes.add(fmt.Sprintf("written as %s, having no %s form", written, w.opts.Format), p.Path(), fewExamples)
}
