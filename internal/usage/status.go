package usage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

// Counters is numbers by name.
type Counters = map[string]int64

// Status is all the counters at one moment.
type Status struct {
	Version string
	Totals  Counters
	Groups  map[string]Counters
	Users   map[string]Counters
}

// gauges is the counters that may fall, beside those that end in _now.
var gauges = []string{
	"uptime_seconds", "cache_budget", "cache_bytes", "cache_entries", "files_descriptors", "fuse_nodes", "fuse_open_files", "fuse_open_folders",
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + labelEscapes.Replace(strings.ToValidUTF8(value, "?")) + `"`
}

// Prometheus is the status in that text format. Unless daemon is empty, every sample has it as a label.
func (s Status) Prometheus(daemon string) []byte {
	set := metrics.NewSet()
	add := func(name string, value int64, labels ...string) {
		if daemon != "" {
			labels = append(labels, label("daemon", daemon))
		}
		braced := ""
		if labels != nil {
			braced = "{" + strings.Join(labels, ",") + "}"
		}
		if name == "build_info" || strings.HasSuffix(name, "_now") || slices.Contains(gauges, name) {
			set.NewGauge(fmt.Sprint("runfs_", name, braced), nil).Set(float64(value))
		} else {
			set.NewCounter(fmt.Sprint("runfs_", name, "_total", braced)).Set(uint64(value))
		}
	}
	add("build_info", 1, label("version", s.Version))
	for name, value := range s.Totals {
		add(name, value)
	}
	for group, counters := range s.Groups {
		for name, value := range counters {
			add(group+"_"+name, value)
		}
	}
	for user, counters := range s.Users {
		for name, value := range counters {
			add("user_"+name, value, label("uid", user))
		}
	}
	var text bytes.Buffer
	metrics.ExposeMetadata(true)
	set.WritePrometheus(&text)
	return text.Bytes()
}
