package main

import (
	"context"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"runfs/layout"
)

// excuses says what damage is meant to change without an error.
type excuses struct {
	isRun      bool
	reported   bool // problems.txt names the damaged file
	lostTrains bool // and the run has fewer trains for it
	// repeated is trains that two files have. If one file is lost, the other's copy counts.
	repeated []string
}

var (
	reports = regexp.MustCompile(`^(files/[^/]*\.bp\d/)?(problems\.txt|info\.txt|info\.json|README\.txt)$`)
	// These describe what is left of a run.
	descriptions = regexp.MustCompile(`(info\.json|/chunks/[^/]*)$`)
	extents      = regexp.MustCompile(`^(listing|user\.shape)$`)
	labels       = regexp.MustCompile(`^user\.(attr\.|units$|dtype$)`)
	// These go by the run's list of trains.
	byTrain = regexp.MustCompile(`(^|/)(train_ids\.npy|timestamps\.npy|counts\.npy|@table\.csv)$|@index=`)
	repeats = regexp.MustCompile(`repeated train IDs \(([\d, ]+)\), also in`)
)

func (w *walk) findExcuses() (e excuses) {
	if root, err := w.damaged.Resolve(context.Background(), ""); err != nil || root.Role() != layout.RoleRun {
		return e
	}
	e.isRun = true
	if e.reported = strings.Contains(w.damaged.problems(), w.file); !e.reported {
		return e
	}
	e.lostTrains = !maps.Equal(w.damaged.look("train_ids.npy").facts, w.sound("train_ids.npy"))
	for _, match := range repeats.FindAllStringSubmatch(w.soundProblems, -1) {
		e.repeated = append(e.repeated, strings.Split(match[1], ", ")...)
	}
	return e
}

func (v viewer) problems() string {
	node, err := v.Resolve(context.Background(), "problems.txt")
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(node.Reader(context.Background()))
	return string(text)
}

func (e excuses) cover(at, fact string) bool {
	switch name := path.Base(at); {
	case e.isRun && reports.MatchString(at), strings.Contains(at, "@partial"):
		return true
	case name == "@run_values.json":
		// It comes from the next sequence file. Real runs repeat it there, but the fixtures do not.
		return true
	case name == "info.json" && fact == "files":
		return true // virtual datasets are resolved as far as they can be
	case e.reported && (descriptions.MatchString(at) || extents.MatchString(fact)):
		return true
	case e.lostTrains && labels.MatchString(fact) && !strings.Contains(at, "trains/"):
		return true // a series' key is described by the iterations that are left
	case slices.ContainsFunc(e.repeated, func(train string) bool { return strings.Contains(at, "trains/"+train) }):
		return true
	}
	return e.lostTrains && byTrain.MatchString(at)
}
