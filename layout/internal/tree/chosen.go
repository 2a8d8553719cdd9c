package tree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// Chosen is the folder's listing under @format: each value once, in that form.
func (n *Node) Chosen(ctx context.Context, form *format.Format) (names.Chosen, error) {
	if n.ListIn != nil {
		return n.ListIn(ctx, form)
	}
	listing, err := n.List(ctx)
	entries, _ := listing.(names.Entries)
	switch {
	case err != nil:
		return names.Chosen{}, err
	case n.Role == RoleRun:
		listing = runEntries(entries, form)
	case n.Role == RoleSource:
		listing = ownNamesAnd(entries, "@info.json", "@run_values.json")
	case n.Role == RoleGroup:
		listing = append(ownNamesAnd(entries), names.Entry{Name: "@info.json", Kind: names.File}).Sorted()
	}
	return names.Chosen{Listing: listing}, nil
}

// ownNamesAnd keeps the data's own names, and of those that runfs adds only some.
func ownNamesAnd(entries names.Entries, added ...string) names.Entries {
	return slices.DeleteFunc(slices.Clone(entries), func(entry names.Entry) bool {
		return selector.Is(entry.Name) && !slices.Contains(added, entry.Name)
	})
}

func runEntries(usual names.Entries, form *format.Format) names.Entries {
	ending := form.ForVectors().Ending()
	entries := fileEntries("info.json", "info.txt", "problems.txt", "train_ids"+ending, "timestamps"+ending)
	for _, entry := range usual {
		if entry.Name == "sources" || entry.Name == "auxiliary" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func fileEntries(files ...string) names.Entries {
	entries := make(names.Entries, len(files))
	for i, name := range files {
		entries[i] = names.Entry{Name: name, Kind: names.File}
	}
	return entries
}

// listIn has each array once: as its twin in that form if there is one, or else as it is listed.
func (all items) listIn(_ context.Context, form *format.Format) (names.Chosen, error) {
	entries := all.entries()
	for i, entry := range entries {
		if stem, isArray := strings.CutSuffix(entry.Name, format.NPYFormat.Ending()); isArray && form.File != nil && all.has(stem+form.Ending()) {
			entries[i].Name = stem + form.Ending()
		}
	}
	seen := map[string]bool{}
	return names.Chosen{Listing: slices.DeleteFunc(entries, func(entry names.Entry) bool {
		stem, _ := strings.CutSuffix(entry.Name, format.RawFormat.Ending())
		repeated := seen[entry.Name] || seen[stem+format.NPYFormat.Ending()]
		seen[entry.Name] = true
		return repeated
	})}, nil
}

func insteadNote(written string, form *format.Format) string {
	return fmt.Sprintf("written as %s, having no %s form", written, form.Name)
}

func (f valueFolder) listIn(ctx context.Context, form *format.Format) (chosen names.Chosen, err error) {
	e, err := f.Entries(ctx)
	if err != nil {
		return chosen, err
	}
	var entries names.Entries
	needsIDs := false
	switch {
	case e.Values == nil && f.Key == nil:
		chosen.Note = "no values to write, so only info.json is"
	case e.Values == nil:
		chosen.Values, chosen.Note = "trains", "written as a file for each train, since entries change in shape or type"
		entries = names.Entries{{Name: "trains"}}
	case tooLarge(e) != nil:
		chosen.Values = form.ForVectors().Entry
		entries = fileEntries(chosen.Values)
	default:
		shown := form
		if !form.Holds(ctx, e) {
			shown = format.StandIn(e)
			chosen.Note = insteadNote(shown.Entry, form)
		}
		for _, each := range append([]*format.Format{shown}, shown.Headers(ctx, e)...) {
			entries = append(entries, names.Entry{Name: each.Entry, Kind: each.Kind()})
		}
		chosen.Values, needsIDs = shown.Entry, !shown.HasTrainIDs
	}
	entries = append(entries, fileEntries("info.json")...)
	if f.Key != nil {
		for _, vector := range f.trainVectors(e).entries() {
			stem, isArray := strings.CutSuffix(vector.Name, format.NPYFormat.Ending())
			if isArray && (stem != "entry_train_ids" || needsIDs) {
				entries = append(entries, fileEntries(stem+form.ForVectors().Ending())...)
			}
		}
	}
	chosen.Listing = entries
	return chosen, nil
}

// smallListing gathers files of one train or one chunk each, in the chosen form or in what stands in for it.
type smallListing struct {
	form    *format.Format
	entries names.Entries
	note    string
}

// ending is that of entries which may have failed. Reading the file then shows the cause.
func (l *smallListing) ending(ctx context.Context, e labelled.Entries, err error) string {
	if err != nil || e.Values == nil {
		return l.form.ForVectors().Ending()
	}
	if l.form.File != nil && l.form.Holds(ctx, e) {
		return l.form.Ending()
	}
	ending := format.StandIn(e).Ending()
	l.note = insteadNote(ending, l.form)
	return ending
}

func (l *smallListing) addTrain(ctx context.Context, stem string, key view.View, train uint64) {
	e, err := key.Train(ctx, train)
	l.entries = append(l.entries, fileEntries(stem+l.ending(ctx, e, err))...)
}

// listTrainsIn asks each train, since one may be too large for the form, or of another type.
func (f valueFolder) listTrainsIn(ctx context.Context, form *format.Format) (names.Chosen, error) {
	rows, err := f.rows(ctx)
	if err != nil {
		return names.Chosen{}, err
	}
	l := smallListing{form: form}
	for i := int64(0); i < rows.Trains && ctx.Err() == nil; i++ {
		l.addTrain(ctx, strconv.FormatUint(rows.Train(i), 10), f.View, rows.Train(i))
	}
	return names.Chosen{Listing: l.entries, Note: l.note}, ctx.Err()
}

func (t train) listKeysIn(ctx context.Context, v view.View, form *format.Format) (names.Chosen, error) {
	keys, err := v.Source.Keys()
	if err != nil {
		return names.Chosen{}, err
	}
	l := smallListing{form: form}
	for _, name := range keys {
		if !t.hasGroup(ctx, v.Source, v.Source.GroupOf(name)) {
			continue
		}
		if key, err := v.InKey(name); err == nil {
			l.addTrain(ctx, names.Encode(name), key, t.id)
		} else {
			l.entries = append(l.entries, fileEntries(names.Encode(name)+form.ForVectors().Ending())...)
		}
	}
	return names.Chosen{Listing: l.entries.Sorted(), Note: l.note}, ctx.Err()
}
