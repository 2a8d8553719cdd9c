package web

import (
	"bytes"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

// assetFolder is where the tree shows the viewer's own files.
const assetFolder = ".runfs/"

//go:embed assets
var assetFiles embed.FS

var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

// modules are all named in the page, so that a browser at the far end of a tunnel asks for them at once.
var modules = func() []string {
	all, _ := fs.Glob(assetFiles, "assets/*/*.js") // the pattern is well formed
	for i, name := range all {
		all[i] = strings.TrimPrefix(name, "assets/")
	}
	return all
}()

// serveAsset answers a request for one of the viewer's own files.
func (s *Server) serveAsset(w *response, r *request) bool {
	name, isOwn := strings.CutPrefix(r.path, assetFolder)
	if !isOwn {
		return false
	}
	content, err := assetFiles.ReadFile("assets/" + name)
	if err != nil {
		return false
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	w.Header().Set("ETag", `"`+s.instance+`"`)
	http.ServeContent(w, r.Request, "", time.Time{}, bytes.NewReader(content))
	return true
}
