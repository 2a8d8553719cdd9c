package usage

import (
	"fmt"
	"strings"
	"testing"
)

func TestUsersBeyondTheBoundShareAnAccount(t *testing.T) {
	var accounts Accounts
	for user := range UID(MostAccounts + 10) {
		accounts.Of(user).BytesRead.Add(3)
	}
	accounts.Of(7).BytesRead.Add(1)
	all := accounts.Counters()
	if len(all) != MostAccounts+1 || all["7"]["bytes_read"] != 4 || all["others"]["bytes_read"] != 30 {
		t.Errorf("%d accounts, of which user 7 has %v and the others %v", len(all), all["7"], all["others"])
	}
}

func TestOneUsersFloodLeavesTheOthersCauses(t *testing.T) {
	var log Log
	log.Add(1, "all of it", "a part")
	log.Add(2, "all of it", "all of it")
	if log.Add(1, "all of it", "a part") {
		t.Error("a repeat was kept")
	}
	for i := range 3 * mostLines {
		log.Add(3, fmt.Sprint("flood ", i), "flood")
	}
	if own := string(log.Text(1)); !strings.HasSuffix(own, "Z a part\n") || strings.Count(own, "\n") != 1 {
		t.Errorf("user 1 reads %q", own)
	}
	all := string(log.Text(Anyone))
	if strings.Count(all, "\n") != mostLines || !strings.Contains(all, " uid=2 all of it\n") || !strings.HasSuffix(all, " uid=3 flood 2999\n") {
		t.Errorf("the whole log has %d lines, from %.200q", strings.Count(all, "\n"), all)
	}
	for user := range UID(3 * mostLines) {
		log.Add(user, "one each", "")
	}
	if len(log.lines) != mostLines || len(log.counts) > mostLines {
		t.Errorf("%d lines of %d users are kept", len(log.lines), len(log.counts))
	}
}

func TestPrometheusText(t *testing.T) {
	text := string(Status{
		Version: "1.2", Totals: Counters{"errors": 2}, Groups: map[string]Counters{"cache": {"bytes": 1 << 33}},
		Users: map[string]Counters{"5": {"errors": 1}, "6": {"errors": 0}},
	}.Prometheus("a\"b\\"))
	const daemon = `daemon="a\"b\\"}`
	for _, want := range []string{
		`runfs_build_info{version="1.2",` + daemon + " 1\n",
		"# TYPE runfs_errors_total counter\nrunfs_errors_total{" + daemon + " 2\n",
		"# TYPE runfs_cache_bytes gauge\nrunfs_cache_bytes{" + daemon + " 8589934592\n",
		`runfs_user_errors_total{uid="5",` + daemon + " 1\n" + `runfs_user_errors_total{uid="6",` + daemon + " 0\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}
