package web

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"runfs/hdf"
)

type jsonFolder struct {
	Path    string
	Xattrs  map[string]string
	Entries []entry
}

func (s site) listJSON(target string) (folder jsonFolder, byName map[string]entry) {
	s.t.Helper()
	noError(s.t, json.Unmarshal([]byte(s.want(200, "GET", target, "Accept: application/json, */*;q=0.1").body), &folder))
	byName = map[string]entry{}
	for _, e := range folder.Entries {
		byName[e.Name] = e
	}
	return folder, byName
}

func TestJSONListing(t *testing.T) {
	s := newSite(t, "plain/tree.h5")
	image, files := s.listJSON("/links/absolute")
	if image.Path != "entry/image" || image.Xattrs["user.shape"] != "[5,6,7]" || image.Xattrs["user.attr.note"] != "Größe" {
		t.Errorf("the image is %+v", image)
	}
	if raw := files["data.raw"]; raw.Kind != "file" || *raw.Size != 5*6*7*2 || files["frames"].Href != "./frames/" {
		t.Errorf("it lists %+v", image.Entries)
	}
	if _, entries := s.listJSON("/entry/"); entries["relative"].Kind != "symlink" || entries["relative"].Target == "" {
		t.Errorf("the group lists %+v", entries)
	}
	names, _ := s.listJSON("/names/")
	for _, e := range names.Entries {
		s.want(200, "GET", "/names/"+e.Href+"data.npy")
	}
	if empty, _ := s.listJSON("/entry/image/@roi=0:0/frames"); len(names.Entries) != 12 || len(empty.Entries) != 0 {
		t.Errorf("got %d names and %d frames", len(names.Entries), len(empty.Entries))
	}
}

type davEntry struct {
	Href   string    `xml:"href"`
	Length int64     `xml:"propstat>prop>getcontentlength"`
	ETag   string    `xml:"propstat>prop>getetag"`
	Folder *struct{} `xml:"propstat>prop>resourcetype>collection"`
}

func (s site) listWebDAV(target, depth string) map[string]davEntry {
	s.t.Helper()
	var status struct {
		Entries []davEntry `xml:"response"`
	}
	noError(s.t, xml.Unmarshal([]byte(s.want(207, "PROPFIND", target, "Depth: "+depth).body), &status))
	byHref := map[string]davEntry{}
	for _, e := range status.Entries {
		byHref[e.Href] = e
	}
	return byHref
}

func TestWebDAVListing(t *testing.T) {
	s := newSite(t, "demo/r0042")
	wantText(t, s.want(200, "OPTIONS", "/").header.Get("DAV"), "1")
	decoded := hdf.ChunksDecoded()
	for _, key := range []string{"/" + framesKey, "/aliases/frames", "/" + s.guard.prefix + "/aliases/frames"} {
		entries := s.listWebDAV(key, "1")
		raw := entries[key+"/data.raw"]
		if raw.Length != 376*64*64*2 || raw.ETag != s.want(200, "HEAD", raw.Href).header.Get("ETag") || entries[key+"/trains/"].Folder == nil {
			t.Errorf("%s lists %+v", key, entries)
		}
		if count := len(s.listWebDAV(key+"/frames/", "1")); count != 1+376 {
			t.Errorf("%s/frames has %d entries", key, count)
		}
		s.listWebDAV(key+"/stats/", "1")
	}
	if more := hdf.ChunksDecoded() - decoded; more > 20 {
		t.Errorf("listings decoded %d chunks", more)
	}
	if entries := s.listWebDAV("/", "0"); len(entries) != 1 || entries["/"].Folder == nil {
		t.Errorf("the root alone is %+v", entries)
	}
	if s.listWebDAV("/aliases", "1")["/aliases/xgm/"].Folder == nil {
		t.Error("an alias is not a folder")
	}
}

func TestWebDAVOffersNoLocks(t *testing.T) {
	body := newSite(t, "demo/r0042").want(207, "PROPFIND", "/", "Depth: 1").body
	if strings.Contains(body, "lockentry") || !strings.Contains(body, "<D:supportedlock></D:supportedlock>") {
		t.Errorf("got %.2000s", body)
	}
}

func TestWebDAVRefusals(t *testing.T) {
	s := newSite(t, "demo/r0042")
	wantText(t, s.want(403, "PROPFIND", "/").body, "propfind-finite-depth")
	s.want(403, "PROPFIND", "/", "Depth: infinity")
	wantText(t, s.want(400, "PROPFIND", "/", "Depth: 2").body, "depth")
	s.want(404, "PROPFIND", "/._info.txt", "Depth: 0")
	wantText(t, s.want(400, "PROPFIND", "/@index=x", "Depth: 1").body, "@index=x")
}

func TestWebDAVLeavesOutOnlyLinksThatLeadUp(t *testing.T) {
	s := newSite(t, "export/links.h5")
	entries := s.listWebDAV("/c/", "1")
	if _, listed := entries["/c/top/"]; listed || entries["/c/soft/"].Folder == nil || entries["/c/loop/"].Folder == nil {
		t.Errorf("the links are %+v", entries)
	}
	s.want(508, "PROPFIND", "/c/loop/", "Depth: 1")
}

func TestUnreadableFilesStayInListings(t *testing.T) {
	s := newSite(t, "runs/faults/r0022")
	const key = "/sources/LAB_DET/DET/0CH0:xtdf/image.data"
	folder, _ := s.listJSON(key)
	i := slices.IndexFunc(folder.Entries, func(e entry) bool { return e.Name == "data.npy" })
	if i < 0 || folder.Entries[i].Error == "" || folder.Entries[i].Size != nil {
		t.Fatalf("JSON lists %+v", folder.Entries)
	}
	if entries := s.listWebDAV(key, "1"); entries[key+"/data.npy/"].Folder == nil {
		t.Errorf("WebDAV lists %+v", entries)
	}
	wantText(t, s.want(500, "PROPFIND", key+"/data.npy/", "Depth: 1").body, ".h5")
}
