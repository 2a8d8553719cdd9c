package web

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// shown is a page, as a browser under a proxy's prefix would have it.
type shown struct {
	site
	url  *url.URL
	text string
	root *html.Node
}

const proxyPrefix = "/user/ada/proxy/1"

func (s site) browse(target string) shown {
	s.t.Helper()
	location, err := url.Parse(proxyPrefix + target)
	noError(s.t, err)
	got := s.ask("GET", target, "Accept: text/html")
	if got.status == 303 {
		return shown{site: s, url: location}.follow(got.header.Get("Location"))
	}
	root, err := html.Parse(strings.NewReader(got.body))
	if noError(s.t, err); got.status != 200 || strings.Contains(got.body, `<p class="problem"`) {
		s.t.Errorf("%s gave %d: %s", target, got.status, got.body)
	}
	return shown{s, location, got.body, root}
}

func (p shown) targetOf(href string) string {
	p.t.Helper()
	next, err := p.url.Parse(href)
	noError(p.t, err)
	target, inside := strings.CutPrefix(next.String(), proxyPrefix)
	if !inside {
		p.t.Fatalf("%s has a link to %s, which leaves the prefix", p.url, href)
	}
	return target
}

func (p shown) follow(href string) shown { p.t.Helper(); return p.browse(p.targetOf(href)) }

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// step is where the link with that rel leads, in the element with that ID or, for "", anywhere. It is "" for none.
func (p shown) step(id, rel string) string {
	for node := range p.root.Descendants() {
		if attribute(node, "rel") == rel && attribute(node.Parent, "id") == id && attribute(node, "href") != "" {
			return p.targetOf(attribute(node, "href"))
		}
	}
	return ""
}

func TestEveryLinkIsRelativeAndLeadsSomewhere(t *testing.T) {
	for source, targets := range map[string][]string{
		"demo":          {"/", "/r0042?q=xgm+FLUX", "/r0042/aliases", "/r0042/aliases/frames/@id=10003/@entries=1", "/r0042/" + parentOf(framesKey)},
		"plain/tree.h5": {"/", "/names", "/names/50%25", "/entry/image/@roi=2/"},
	} {
		s := newSite(t, source)
		for _, target := range targets {
			page := s.browse("/" + s.guard.prefix + target)
			for node := range page.root.Descendants() {
				if href := attribute(node, "href") + attribute(node, "src") + attribute(node, "action"); href != "" {
					next := page.targetOf(href)
					if got := s.ask("HEAD", next); got.status != 200 && got.status != 303 || !strings.HasPrefix(next, "/"+s.guard.prefix+"/") {
						t.Errorf("%s has a link to %s, which gives %d", target, next, got.status)
					}
				}
			}
		}
	}
}

func TestLongListingsArePaged(t *testing.T) {
	s := newSite(t, "demo/r0042")
	first := s.browse("/aliases/frames/frames/")
	second := s.browse(first.step("", "next"))
	frames := regexp.MustCompile(`>\d{8}\.tif<`)
	if a, b := frames.FindAllString(first.text, -1), frames.FindAllString(second.text, -1); len(a) != 200 || len(b) != 176 || b[0] != ">00000200.tif<" {
		t.Errorf("the pages have %q and %q", a, b)
	}
	if first.step("", "prev") != "" || second.step("", "next") != "" {
		t.Error("the pages go on")
	}
	wantText(t, s.browse("/aliases/frames/frames/?page=99999999999999999999").text, "201 to 376 of 376")
}

func TestSteps(t *testing.T) {
	// The camera has entries in three of every four trains: none in 10000, then 1, 2 and 3.
	const camera = "/sources/LONG/CAM/1:output/data.value/"
	s := newSite(t, "long/r0050")
	for _, c := range []struct{ view, stepper, previous, next string }{
		{"", "step-id", "", "@id=10001/"},
		{"@id=10001/", "step-id", "", "@id=10002/"},
		{"@id=10003/", "step-id", "@id=10002/", "@id=10005/"},
		{"@id=10004/", "step-id", "@id=10003/", "@id=10005/"},
		{"@id=59999/", "step-id", "@id=59998/", ""},
		{"@index=1:end:4/@id=10005/", "step-id", "@index=1:end:4/@id=10001/", "@index=1:end:4/@id=10009/"},
		{"@id=10003/@dtype=f4/", "step-id", "@id=10002/@dtype=f4/", "@id=10005/@dtype=f4/"},
		{"@id=10003/@entries=0/@dtype=f4/", "step-entries", "", "@id=10003/@entries=1/@dtype=f4/"},
		{"@id=10001/", "step-entries", "", ""},
		{"@id=10003/", "step-entries", "", "@id=10003/@entries=0/"},
		{"@id=10003/@entries=2/", "step-entries", "@id=10003/@entries=1/", ""},
		{"@id=10003/@entries=1/", "step-id", "@id=10002/@entries=1/", "@id=10005/"},
	} {
		page := s.browse(camera + c.view)
		previous, next := page.step(c.stepper, "prev"), page.step(c.stepper, "next")
		if strings.TrimPrefix(previous, camera) != c.previous || strings.TrimPrefix(next, camera) != c.next {
			t.Errorf("%s of %q leads to %q and %q", c.stepper, c.view, previous, next)
		}
	}
	page := newSite(t, "plain/tree.h5").browse("/entry/image/@roi=4/")
	if previous, next := page.step("step-roi", "prev"), page.step("step-roi", "next"); previous != "/entry/image/@roi=3/" || next != "" {
		t.Errorf("a dataset's last frame leads to %q and %q", previous, next)
	}
}

func TestSelectorForm(t *testing.T) {
	s := newSite(t, "demo/r0042")
	for query, want := range map[string]string{
		"selector=index&argument=+0:10+":                        "@index=0:10/",
		"selector=valid&argument=":                              "@valid/",
		"selector=id&argument=@roi=0:8":                         "@roi=0:8/",
		"selector=require&argument=SA1_XTD2_XGM%2BDOOCS%2BMAIN": "@require=SA1_XTD2_XGM+DOOCS+MAIN/",
	} {
		if got := s.browse("/aliases/frames/?" + query).url.Path; got != proxyPrefix+"/aliases/frames/"+want {
			t.Errorf("%s leads to %s", query, got)
		}
	}
	wantText(t, s.want(400, "GET", "/aliases/frames/?selector=roi&argument=<b>").body, `value="&lt;b&gt;"`, "@roi=&lt;b&gt;: ")
}
