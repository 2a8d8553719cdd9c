package web

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	proxyPrefix = "/user/ada/proxy/1"
	asBrowser   = "Accept: text/html"
)

var linkInPage = regexp.MustCompile(`(?:href|src|data-root)="([^"]*)"`)

func TestEveryLinkIsRelativeAndLeadsSomewhere(t *testing.T) {
	for source, targets := range map[string][]string{
		"demo":          {"/", "/r0042/aliases/frames/@id=10003/", "/r0042/aliases/?page=1"},
		"plain/tree.h5": {"/names/50%25/", "/names/?page=1"},
	} {
		s := newSite(t, source)
		for _, target := range targets {
			target = "/" + s.guard.prefix + target
			page, err := url.Parse(proxyPrefix + target)
			noError(t, err)
			for _, link := range linkInPage.FindAllStringSubmatch(s.want(200, "GET", target, asBrowser).body, -1) {
				next, err := page.Parse(link[1])
				noError(t, err)
				inside, _ := strings.CutPrefix(next.String(), proxyPrefix)
				if got := s.ask("HEAD", inside); got.status != 200 && got.status != 303 || !strings.HasPrefix(inside, "/"+s.guard.prefix+"/") {
					t.Errorf("%s has a link to %s, which gives %d", target, next, got.status)
				}
			}
		}
	}
}

func TestOnlyABrowserGetsTheViewer(t *testing.T) {
	s := newSite(t, "demo/r0042")
	wantText(t, s.want(200, "GET", "/aliases/", asBrowser).body, "main.js", `data-script-root="http://`+s.address+`/"`)
	wantText(t, s.want(200, "GET", "/aliases/").body, `<a href="./frames">`)
	wantText(t, s.want(400, "GET", "/aliases/frames/@roi=%3Cb%3E/", asBrowser).body, "main.js", "@roi=&lt;b&gt;: ")
	if got := s.want(303, "GET", "/aliases?scale=log", asBrowser).header.Get("Location"); got != "./aliases/?scale=log" {
		t.Errorf("a folder without its slash leads to %s", got)
	}
}

func TestLongListingsArePaged(t *testing.T) {
	s := newSite(t, "demo/r0042")
	first, second := s.want(200, "GET", "/aliases/frames/frames/").body, s.want(200, "GET", "/aliases/frames/frames/?page=99999999999999999999").body
	frames := regexp.MustCompile(`>\d{8}\.tif<`)
	if a, b := frames.FindAllString(first, -1), frames.FindAllString(second, -1); len(a) != 200 || len(b) != 176 || b[0] != ">00000200.tif<" {
		t.Errorf("the pages have %q and %q", a, b)
	}
	wantText(t, first, `"?page=2" rel="next"`)
	if strings.Contains(first, `"prev"`) || strings.Contains(second, `"next"`) {
		t.Error("the pages go on")
	}
}

func TestPartOfAListingAndItsSelectors(t *testing.T) {
	s := newSite(t, "demo")
	list := func(target string) (folder struct {
		folderFacts
		Entries []entry
	}) {
		noError(t, json.Unmarshal([]byte(s.want(200, "GET", target, "Accept: application/json").body), &folder))
		return folder
	}
	if got := list("/r0042/aliases/frames/frames/?start=374&limit=9"); got.Count != 376 || len(got.Entries) != 2 || got.Entries[0].Name != "00000374.tif" {
		t.Errorf("the end of a listing is %+v", got)
	}
	for target, role := range map[string]string{"/": "directory", "/r0042/": "run", "/r0042/sources/": "other", "/r0042/aliases/motor/": "key"} {
		got := list(target + "?limit=0&selectors")
		hasSum := slices.ContainsFunc(got.Selectors, func(s selectorHelp) bool { return s.Name == "sum" })
		if got.Role != role || len(got.Entries) > 0 || hasSum != (role == "key") {
			t.Errorf("%s is %+v", target, got)
		}
	}
	s.want(400, "GET", "/?limit=-1", "Accept: application/json")
	s.want(404, "GET", "/r0042/info.txt/?limit=0", "Accept: application/json")
}

// Data is text in the viewer because no script has a way to make markup of a string.
func TestScriptsAreOursAndWriteNoMarkup(t *testing.T) {
	s := newSite(t, "demo/r0042")
	risky := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(|https?://`)
	noError(t, fs.WalkDir(assetFiles, "assets", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".js") {
			got := s.want(200, "GET", "/.runfs/"+strings.TrimPrefix(name, "assets/"))
			wantText(t, got.header.Get("Content-Type"), "text/javascript")
			wantText(t, got.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';", "trusted-types 'none'")
			s.want(304, "GET", "/.runfs/main.js", "If-None-Match: "+got.header.Get("ETag"))
			if found := risky.FindString(got.body); found != "" {
				t.Errorf("%s has %s", name, found)
			}
		}
		return err
	}))
}
