package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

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

// serveListing streams every entry, one to a line, since there may be billions.
func (s *Server) serveListing(w *response, r *request, folder *layout.Node) error {
	ctx := r.Context()
	listing, err := folder.List(ctx)
	if err != nil {
		return err
	}
	xattrs, err := folder.XattrsContext(ctx)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	if r.Method == http.MethodHead {
		return nil
	}
	values := map[string]string{}
	for _, xattr := range xattrs {
		values[xattr.Name] = xattr.Value
	}
	_, err = fmt.Fprintf(w, `{"path":%s,"xattrs":%s,"entries":[`, encode(folder.Path()), encode(values))
	for i, separator := int64(0), ""; i < listing.Len() && err == nil; i, separator = i+1, "," {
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

// encode is for values made of strings and integers, which cannot fail.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
