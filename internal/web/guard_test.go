package web

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const anonymous = "Authorization: "

func basic(credentials string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestEveryRequestNeedsTheToken(t *testing.T) {
	s := newSite(t, "demo/r0042")
	prefix := "/" + s.guard.prefix
	for _, credentials := range []string{anonymous, "Authorization: Bearer wrong", "Authorization: Bearer " + token[1:], basic(token + ":")} {
		for _, line := range []string{
			"GET /", "GET /info.txt", "HEAD /absent", "GET /.runfs/style.css", "GET /.runfs/errors.log", "OPTIONS /", "OPTIONS *",
			"PROPFIND /", "PUT /x", "GET " + prefix + "/", "GET " + prefix + "/?token=wrong", "GET /?token=wrong", "GET /info.txt?token=" + url.QueryEscape(token),
		} {
			method, target, _ := strings.Cut(line, " ")
			got := s.want(401, method, target, credentials, "Accept: text/html")
			wantText(t, got.header.Get("WWW-Authenticate"), "Basic")
			if strings.Contains(got.body+got.header.Get("Location"), s.guard.prefix) || got.header.Get("Set-Cookie") != "" {
				t.Errorf("%s tells a stranger %v", line, got)
			}
		}
	}
	for _, credentials := range []string{"Authorization: bearer " + token, basic("anyone:" + token), basic(":" + token)} {
		s.want(200, "GET", "/info.txt", credentials)
		s.want(200, "GET", prefix+"/info.txt", credentials)
	}
	s.want(400, "GET", prefix+"/@index=x?token="+url.QueryEscape(token))
	if log := s.want(200, "GET", "/.runfs/errors.log").body; strings.Count(log, "\n") != 1 || strings.Contains(log, "made-up") {
		t.Errorf("want one line with no token, got %q", log)
	}
}

func TestCookie(t *testing.T) {
	s := newSite(t, "demo/r0042")
	root := s.want(303, "GET", "/?token="+url.QueryEscape(token), anonymous).header
	if root.Get("Location") != "."+s.LoginPath() || root.Get("Set-Cookie") != "" {
		t.Errorf("logging in at the root gave %v", root)
	}
	login := s.want(303, "GET", s.LoginPath(), anonymous)
	cookie, err := http.ParseSetCookie(login.header.Get("Set-Cookie"))
	noError(t, err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Value == token || login.header.Get("Location") != "./" {
		t.Errorf("logging in gave %v", login.header)
	}
	prefix, _, _ := strings.Cut(s.LoginPath(), "?")
	header := "Cookie: runfs=another; runfs=" + cookie.Value
	if page := s.want(200, "GET", prefix+"aliases/xgm/", anonymous, header).body; strings.Contains(page, "made-up") {
		t.Error("a page shows the token")
	}
	s.want(401, "GET", "/info.txt", anonymous, header)
	s.want(401, "GET", prefix+"info.txt", anonymous, "Cookie: runfs="+token)
	s.want(401, "GET", prefix+"info.txt", "Authorization: Bearer "+cookie.Value)
	newSite(t, "demo/r0042").want(200, "GET", prefix+"info.txt", anonymous, header) // as after a restart
	if other := newGuard(token+"2", nil); other.prefix == s.guard.prefix || other.cookie == s.guard.cookie || strings.Contains(other.cookie, other.prefix) {
		t.Error("two tokens share a prefix or a cookie, or the cookie tells the prefix")
	}
}

func TestHostIsCheckedWithoutAToken(t *testing.T) {
	s := newSite(t, "demo/r0042", func(s *Server) { s.guard = newGuard("", []string{"node17"}) })
	for host, status := range map[string]int{
		"localhost:9": 200, "LOCALHOST": 200, "127.0.0.1:9": 200, "[::1]:9": 200, "node17:9": 200,
		"other.example": 403, "localhost.example:9": 403, "127.0.0.1.example": 403,
	} {
		s.want(status, "GET", "/info.txt", anonymous, "Host: "+host)
	}
}
