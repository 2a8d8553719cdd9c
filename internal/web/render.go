package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"strings"

	"runfs/internal/names"
	"runfs/internal/quantity"
	"runfs/internal/selector"
)

//go:embed templates assets
var embedded embed.FS

const assetFolder = ".runfs/"

var assetTypes = map[string]string{"style.css": "text/css; charset=utf-8", "icon.svg": "image/svg+xml"}

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"size": quantity.Bytes, "printable": names.Printable}).
	ParseFS(embedded, "templates/*.html"))

// serveAsset answers a request for one of the pages' own files.
func serveAsset(w *response, r *request) bool {
	name, isOwn := strings.CutPrefix(r.path, assetFolder)
	if !isOwn || assetTypes[name] == "" {
		return false
	}
	content, _ := embedded.ReadFile("assets/" + name) // it is in assetTypes
	_ = w.send(assetTypes[name], content)
	return true
}

func render(w *response, name string, data any) error {
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return w.send(htmlType+"; charset=utf-8", text.Bytes())
}

type link struct{ Text, Href string }

// heading is what every page starts with.
type heading struct {
	Title, Assets string
	Crumbs        []crumb
}

// crumb is one name of the page's path.
type crumb struct {
	link
	Without string // for a selector, a link to the same path without it
}

func (s *Server) headingOf(r *request) heading {
	h := heading{Title: s.opts.Title, Assets: r.linkTo(assetFolder), Crumbs: []crumb{{link: link{s.opts.Title, r.linkTo("")}}}}
	if r.path == "" {
		return h
	}
	steps := strings.Split(r.path, "/")
	for i, name := range steps {
		c := crumb{link: link{name, r.linkToFolder(path.Join(steps[:i+1]...))}}
		if selector.Is(name) && i > 0 {
			c.Without = r.linkToFolder(path.Join(path.Join(steps[:i]...), path.Join(steps[i+1:]...)))
		} else {
			h.Title = name
		}
		h.Crumbs = append(h.Crumbs, c)
	}
	return h
}

func (s *Server) serveErrorPage(w *response, r *request, cause error) error {
	return render(w, "error.html", struct {
		heading
		Status, Cause, Up string
	}{s.headingOf(r), fmt.Sprint(w.status, " ", http.StatusText(w.status)), cause.Error(), r.linkToFolder(parentOf(r.path))})
}
