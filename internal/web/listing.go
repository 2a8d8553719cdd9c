package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"

	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/layout"
)

var kindNames = map[layout.Kind]string{layout.Folder: "folder", layout.File: "file", layout.Symlink: "symlink"}

// entry is a name in a folder, as JSON and pages show it.
type entry struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Href   string `json:"href"`
	Size   *int64 `json:"size,omitempty"`
	Target string `json:"target,omitempty"`
	Error  string `json:"error,omitempty"`
}

// describe resolves no folder, so that a folder of runs or of sources opens none of them.
func (s *Server) describe(ctx context.Context, folder *layout.Node, listed layout.Entry) entry {
	e := entry{Name: listed.Name, Kind: kindNames[listed.Kind], Href: linkDown(listed.Name)}
	if listed.Kind == layout.Folder {
		e.Href += "/"
		return e
	}
	node, err := s.tree.Resolve(ctx, path.Join(folder.Path(), listed.Name))
	switch {
	case err != nil:
		e.Error = err.Error()
	case node.Kind() == layout.File:
		e.Size = new(node.Size())
	default:
		e.Target = node.Target()
	}
	return e
}

// serveListing streams the entries, one to a line, since there may be billions.
func (s *Server) serveListing(w *response, r *request, folder *layout.Node) error {
	ctx := r.Context()
	listing, err := folder.List(ctx)
	if err != nil {
		return err
	}
	start, end, err := askedPart(r.URL.Query(), listing.Len())
	if err != nil {
		return err
	}
	facts, err := factsOf(r, folder, listing.Len())
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	if r.Method == http.MethodHead {
		return nil
	}
	_, err = fmt.Fprintf(w, `%s,"entries":[`, bytes.TrimSuffix(encode(facts), []byte("}")))
	for i, separator := start, ""; i < end && err == nil; i, separator = i+1, "," {
		described := s.describe(ctx, folder, listing.At(i))
		if err = ctx.Err(); err == nil {
			_, err = fmt.Fprintf(w, "%s\n%s", separator, encode(described))
		}
	}
	if err == nil {
		_, err = fmt.Fprint(w, "\n]}\n")
	}
	return err
}

// askedPart is the positions that ?start= and ?limit= choose among so many.
func askedPart(query url.Values, count int64) (start, end int64, err error) {
	number := func(name string, otherwise int64) int64 {
		if !query.Has(name) {
			return otherwise
		}
		n, ok := names.Number(query.Get(name))
		if !ok {
			err = fault.New(layout.ErrInvalid, "%s must be a whole number from 0 on, not %q", name, query.Get(name))
		}
		return int64(min(n, uint64(count)))
	}
	start = number("start", 0)
	limit := number("limit", count)
	return start, start + min(limit, count-start), err
}

// folderFacts is what a listing has before its entries.
type folderFacts struct {
	Path      string            `json:"path"`
	Role      string            `json:"role"`
	Count     int64             `json:"count"`
	Xattrs    map[string]string `json:"xattrs"`
	Selectors []selectorHelp    `json:"selectors,omitzero"`
}

type selectorHelp struct {
	Name          string `json:"name"`
	NeedsArgument bool   `json:"needs_argument"`
	Form          string `json:"form"`
	Help          string `json:"help"`
}

var roleNames = map[layout.Role]string{
	layout.RoleOther: "other", layout.RoleRun: "run", layout.RoleSource: "source",
	layout.RoleKey: "key", layout.RoleGroup: "group", layout.RoleDataset: "dataset",
}

func factsOf(r *request, folder *layout.Node, count int64) (folderFacts, error) {
	facts := folderFacts{Path: folder.Path(), Role: roleNames[folder.Role()], Count: count, Xattrs: map[string]string{}}
	if folder.IsDirectory() {
		facts.Role = "directory"
	}
	xattrs, err := folder.XattrsContext(r.Context())
	for _, xattr := range xattrs {
		facts.Xattrs[xattr.Name] = xattr.Value
	}
	if err != nil || !r.URL.Query().Has("selectors") {
		return facts, err
	}
	rows, err := folder.Selectors(r.Context())
	facts.Selectors = make([]selectorHelp, len(rows))
	for i, row := range rows {
		facts.Selectors[i] = selectorHelp{row.Name, row.Argument == selector.Required, row.Form, row.Help}
	}
	return facts, err
}

// encode is for values made of strings and integers, which cannot fail.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
