package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/layout"
)

const (
	cookieName    = "runfs"
	prefixLength  = 16 // 80 bits
	cookieSeconds = 30 * 24 * 60 * 60
)

// guard decides who is let in.
type guard struct {
	token     string
	hostNames []string

	// A browser sends a host's cookies to all its ports, so to other users' servers too. The
	// cookie is therefore scoped to a path that they cannot guess, and counts only there.
	prefix, cookie string
}

func newGuard(token string, hostNames []string) guard {
	return guard{
		token: token, hostNames: append([]string{"localhost"}, hostNames...),
		prefix: derive(token, "prefix")[:prefixLength], cookie: derive(token, "cookie"),
	}
}

// derive is a secret that follows from the token, so that bookmarks and cookies outlive a restart with the same one.
func derive(token, purpose string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("runfs " + purpose))
	return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(mac.Sum(nil)))
}

// sameSecret compares digests, so that its time tells nothing of the length either.
func sameSecret(shown, secret string) bool {
	a, b := sha256.Sum256([]byte(shown)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

func (g guard) loginPath() string {
	if g.token == "" {
		return "/"
	}
	return "/" + g.prefix + "/?token=" + url.QueryEscape(g.token)
}

// prefixOf is "/PREFIX" if the request's path starts so, and otherwise empty.
func (g guard) prefixOf(r *http.Request) string {
	if first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); sameSecret(first, g.prefix) {
		return "/" + g.prefix
	}
	return ""
}

// logIn answers a request for the login path with the cookie, and takes the token out of the address bar.
func (g guard) logIn(w *response, r *request) bool {
	if g.token == "" || r.URL.Path != r.prefix+"/" || !sameSecret(r.URL.Query().Get("token"), g.token) {
		return false
	}
	w.Header().Set("Cache-Control", "no-store")
	if r.prefix == "" { // for who has the token, but was not shown the login path
		w.redirect("." + g.loginPath())
		return true
	}
	// With no Path, the scope is the prefix as the browser sees it, which is right under a proxy too.
	// Strict would lose the cookie in the redirect, when the URL is clicked in another site's page.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: g.cookie, MaxAge: cookieSeconds, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil,
	})
	w.redirect("./")
	return true
}

func (g guard) check(r *request) error {
	if g.token == "" {
		return g.checkHost(r.Host)
	}
	isOurs := func(cookie *http.Cookie) bool { return sameSecret(cookie.Value, g.cookie) }
	if sameSecret(tokenOf(r.Request), g.token) || r.prefix != "" && slices.ContainsFunc(r.CookiesNamed(cookieName), isOurs) {
		return nil
	}
	return fmt.Errorf("%w: open the URL that runfs printed, or send its token as a Bearer token or as the password", errNoToken)
}

func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	_, password, _ := r.BasicAuth()
	return password
}

// checkHost keeps out a web page whose own name has been pointed at this machine.
func (g guard) checkHost(header string) error {
	host := (&url.URL{Host: header}).Hostname()
	_, notAnAddress := netip.ParseAddr(host)
	if notAnAddress == nil || slices.ContainsFunc(g.hostNames, func(name string) bool { return strings.EqualFold(name, host) }) {
		return nil
	}
	return fault.New(layout.ErrDenied, "without a token, runfs answers to its own name, localhost and IP addresses, not to %q", host)
}
