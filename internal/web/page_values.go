package web

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	"runfs/internal/format"
	"runfs/internal/quantity"
	"runfs/layout"
)

const previewPath = "stats/preview.png"

// valuesPart is what the page of a key or a dataset adds.
type valuesPart struct {
	Preview      string
	Facts        []fact
	Formats      []link
	Steppers     []stepper
	Python, Curl string
}

// valuesInfo is what a page uses of an info.json.
type valuesInfo struct {
	Source     string   `json:"source"`
	Key        string   `json:"key"`
	DType      string   `json:"dtype"`
	Shape      []int64  `json:"shape"`
	Bytes      *int64   `json:"nbytes"`
	Units      string   `json:"units"`
	UnitsName  string   `json:"units_name"`
	Formats    []string `json:"formats"`
	Incomplete string   `json:"incomplete"`
	Error      string   `json:"error"`
	Note       string   `json:"note"`
}

func (v visit) addValues() {
	var info valuesInfo
	v.ok(v.readJSON("info.json", &info))
	for _, notice := range []string{info.Incomplete, info.Error, info.Note} {
		if notice != "" {
			v.page.Notices = append(v.page.Notices, notice)
		}
	}
	part := &valuesPart{Facts: info.facts(), Formats: formatLinks(info.Formats)}
	v.page.Values = part
	if _, err := v.resolve(previewPath); err == nil {
		part.Preview = linkDown(previewPath)
	}
	if v.folder.Role() == layout.RoleKey {
		part.Steppers = v.keySteppers()
	} else {
		part.Steppers = v.datasetSteppers()
	}
	if _, err := v.resolve(format.NPYFormat.Entry); err == nil {
		part.Python, part.Curl = readingLines(v.scriptURL(format.NPYFormat.Entry), v.server.opts.Token != "")
	}
}

func (info valuesInfo) facts() []fact {
	var shape, size string
	if info.Shape != nil {
		shape = cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(info.Shape), "[]"), " ", " × "), "one value")
	}
	if info.Bytes != nil {
		size = quantity.Bytes(*info.Bytes)
	}
	units := cmp.Or(info.Units, info.UnitsName)
	if info.Units != "" && info.UnitsName != "" {
		units += " (" + info.UnitsName + ")"
	}
	facts := []fact{{"Source", info.Source}, {"Key", info.Key}, {"Shape", shape}, {"Type", info.DType}, {"Units", units}, {"Size", size}}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

func formatLinks(offered []string) []link {
	var links []link
	for _, f := range format.Formats {
		if slices.Contains(offered, f.Name) {
			href := linkDown(f.Entry)
			if f.Kind() == layout.Folder {
				href += "/"
			}
			links = append(links, link{f.Name, href})
		}
	}
	return links
}

// scriptURL is where a script finds a file of this folder: by the token, with no prefix. A
// proxy's own address wants the proxy's login, so a notebook behind it gets the server's.
func (v visit) scriptURL(name string) string {
	scheme, host := "http", v.Host
	if v.TLS != nil {
		scheme = "https"
	}
	if local, ok := v.ctx.Value(http.LocalAddrContextKey).(net.Addr); ok && v.Header.Get("X-Forwarded-Prefix") != "" {
		host = local.String()
	}
	return scheme + "://" + host + escapePath(path.Join("/", v.path, name))
}

// readingLines puts the URL between quotes, of which its escaped path has none. The token is
// never an argument, since other users see those.
func readingLines(url string, needsToken bool) (python, curl string) {
	imports, headers, command := "io", "", "curl -fO"
	if needsToken {
		imports, headers = "io, os", `, headers={"Authorization": "Bearer " + os.environ["RUNFS_TOKEN"]}`
		command = `echo "Authorization: Bearer $RUNFS_TOKEN" | curl -fO -H @-`
	}
	python = fmt.Sprintf(`import %s, urllib.request as web, numpy as np
url = "%s"
data = np.load(io.BytesIO(web.urlopen(web.Request(url%s)).read()))`, imports, url, headers)
	return python, fmt.Sprintf("%s '%s'", command, url)
}
