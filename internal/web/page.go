package web

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"

	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/layout"
)

const (
	pageLength = 200
	// Longer text is cut in a page, and is whole in its file or in the JSON.
	longestText      = 64 << 10
	longestAttribute = 300
)

// page is a folder, as a browser shows it. What does not apply to the folder is empty.
type page struct {
	heading
	Notices    []string // why parts of the page are missing
	Runs       *runsTable
	Run        *runPart
	Values     *valuesPart
	Selectors  *selectorForm
	Attributes []fact
	Entries    []entry
	Pager      pager
}

type fact struct{ Name, Value string }

// visit is a request for a folder's page.
type visit struct {
	*request
	server *Server
	ctx    context.Context
	folder *layout.Node
	page   *page
}

func (s *Server) servePage(w *response, r *request, folder *layout.Node) error {
	if asked := r.URL.EscapedPath(); !strings.HasSuffix(asked, "/") {
		w.redirect(strings.TrimSuffix("./"+path.Base(asked)+"/?"+r.URL.RawQuery, "?"))
		return nil
	}
	v := visit{r, s, r.Context(), folder, &page{heading: s.headingOf(r)}}
	if v.page.Selectors = v.selectorForm(); v.page.Selectors.submitted() {
		err := v.checkSelector()
		if err == nil {
			w.redirect(linkDown(v.page.Selectors.text() + "/"))
			return nil
		}
		setStatus(w, err)
		v.page.Selectors.Error = err.Error()
	}
	if err := v.addEntries(); err != nil {
		return err
	}
	v.addAttributes()
	switch folder.Role() {
	case layout.RoleRun:
		v.addRun()
	case layout.RoleKey, layout.RoleDataset:
		v.addValues()
	case layout.RoleOther:
		v.addRuns()
	}
	return render(w, "folder.html", v.page)
}

// ok notes on the page why a part of it is missing, unless the folder just has no such thing.
func (v visit) ok(err error) bool {
	if err != nil && !isAbsence(err) {
		v.page.Notices = append(v.page.Notices, err.Error())
	}
	return err == nil
}

func (v visit) addEntries() error {
	listing, err := v.folder.List(v.ctx)
	if err != nil {
		return err
	}
	v.page.Pager = newPager(v.URL.Query(), "page", listing.Len())
	for i := v.page.Pager.first; i < v.page.Pager.Last; i++ {
		v.page.Entries = append(v.page.Entries, v.server.describe(v.ctx, v.folder, listing.At(i)))
	}
	return nil
}

func (v visit) addAttributes() {
	xattrs, err := v.folder.XattrsContext(v.ctx)
	v.ok(err)
	for _, xattr := range xattrs {
		if name, ok := strings.CutPrefix(xattr.Name, "user.attr."); ok {
			v.page.Attributes = append(v.page.Attributes, fact{name, names.Clip(xattr.Value, longestAttribute)})
		}
	}
}

func (v visit) resolve(relative string) (*layout.Node, error) {
	return v.server.follow(v.ctx, path.Join(v.folder.Path(), relative))
}

func (v visit) open(relative string) (*io.SectionReader, error) {
	node, err := v.resolve(relative)
	if err != nil {
		return nil, err
	}
	if node.Kind() != layout.File {
		return nil, layout.ErrNotFound
	}
	return contentOf(v.ctx, node), nil
}

func (v visit) readText(relative string) (string, error) {
	content, err := v.open(relative)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(content, longestText+1))
	return names.Clip(string(text), longestText), err
}

func (v visit) readJSON(relative string, into any) error {
	content, err := v.open(relative)
	if err != nil {
		return err
	}
	return json.NewDecoder(content).Decode(into)
}

// readCSV gives each line's cells by the names of their columns.
func (v visit) readCSV(relative string, each func(row map[string]string)) error {
	content, err := v.open(relative)
	if err != nil {
		return err
	}
	lines := csv.NewReader(content)
	header, err := lines.Read()
	for err == nil {
		var cells []string
		if cells, err = lines.Read(); err == nil {
			row := make(map[string]string, len(header))
			for i, name := range header {
				row[name] = format.CellText(cells[i])
			}
			each(row)
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a source file that was cut short
		return nil
	}
	return err
}

// listNames is the names on the first page of a subfolder.
func (v visit) listNames(relative string) ([]string, error) {
	folder, err := v.resolve(relative)
	if err != nil {
		return nil, err
	}
	listing, err := folder.List(v.ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, min(listing.Len(), pageLength))
	for i := range names {
		names[i] = listing.At(int64(i)).Name
	}
	return names, nil
}

// pager is the part of a long list that a page shows.
type pager struct {
	first, Last, Total           int64
	Start, Previous, Next, Final string
}

// First counts from 1, as people do.
func (p pager) First() int64 { return p.first + 1 }

func newPager(query url.Values, parameter string, total int64) pager {
	pages := max(1, (total-1)/pageLength+1)
	number, _ := strconv.ParseInt(query.Get(parameter), 10, 64)
	number = min(max(number, 1), pages)
	linkTo := func(number int64) string {
		query.Set(parameter, strconv.FormatInt(number, 10))
		return "?" + query.Encode()
	}
	p := pager{first: (number - 1) * pageLength, Total: total}
	p.Last = p.first + min(pageLength, total-p.first)
	if number > 1 {
		p.Start, p.Previous = linkTo(1), linkTo(number-1)
	}
	if number < pages {
		p.Next, p.Final = linkTo(number+1), linkTo(pages)
	}
	return p
}
