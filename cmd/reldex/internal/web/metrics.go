package web

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reldex/reldex/query"
)

// Prometheus's client library registers its collectors and protocol buffers at
// start-up, which every command would pay for. So its text format is written here.
const metricsType = "text/plain; version=0.0.4; charset=utf-8"

// durationBounds are those of the histogram's buckets, in seconds.
var durationBounds = [...]float64{0.005, 0.025, 0.1, 0.5, 2.5, 10}

// traffic counts the requests that a server has answered. The zero value is ready.
type traffic struct {
	mu     sync.Mutex
	served map[outcome]durations
}

// An outcome has a route's pattern and not a request's path, so there are only so many.
type outcome struct {
	route  string
	status int
}

type durations struct {
	within  [len(durationBounds)]int
	count   int
	seconds float64
}

func (t *traffic) add(o outcome, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.served == nil {
		t.served = map[outcome]durations{}
	}
	d := t.served[o]
	d.count, d.seconds = d.count+1, d.seconds+took.Seconds()
	for i, bound := range durationBounds {
		if took.Seconds() <= bound {
			d.within[i]++
		}
	}
	t.served[o] = d
}

func (t *traffic) write(w io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	const name = "reldex_http_request_duration_seconds"
	describeMetric(w, name, "histogram", "How long requests took, with their wait for a turn.")
	order := func(a, b outcome) int { return cmp.Or(cmp.Compare(a.route, b.route), a.status-b.status) }
	for _, o := range slices.SortedFunc(maps.Keys(t.served), order) {
		d, labels := t.served[o], fmt.Sprintf(`route=%q,code="%d"`, o.route, o.status)
		for i, bound := range durationBounds {
			fmt.Fprintf(w, "%s_bucket{%s,le=\"%g\"} %d\n", name, labels, bound, d.within[i])
		}
		fmt.Fprintf(w, "%s_bucket{%s,le=\"+Inf\"} %d\n", name, labels, d.count)
		fmt.Fprintf(w, "%[1]s_sum{%[2]s} %[3]g\n%[1]s_count{%[2]s} %[4]d\n", name, labels, d.seconds, d.count)
	}
}

func describeMetric(w io.Writer, name, kind, help string) {
	fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func metrics(r *request) (reply, error) {
	state, err := query.Status(r.ix)
	if err != nil {
		return reply{}, err
	}
	return written(metricsType, func(w io.Writer) error {
		gauge := func(name, help string, value int64) {
			describeMetric(w, name, "gauge", help)
			fmt.Fprintln(w, name, value)
		}
		gauge("reldex_index_releases", "Releases in the index.", int64(state.Releases))
		gauge("reldex_index_repositories", "Repositories in the index.", int64(state.Repositories))
		gauge("reldex_index_commits", "Commits in the index.", int64(state.Commits))
		gauge("reldex_index_gaps", "Gaps in the index.", int64(len(state.Gaps)))
		gauge("reldex_index_size_bytes", "The size of the index on disk.", state.Bytes)
		gauge("reldex_index_updated_timestamp_seconds", "When the index was last written to.", timestamp(state.Updated))
		gauge("reldex_newest_commit_timestamp_seconds", "The date of the newest commit, or 0.", timestamp(state.NewestCommit))
		const feeds = "reldex_feed_published_timestamp_seconds"
		describeMetric(w, feeds, "gauge", "The publisher's date of a feed's newest fact, or 0.")
		for _, feed := range state.Feeds {
			fmt.Fprintf(w, "%s{feed=%q} %d\n", feeds, feed.Name, timestamp(feed.Date))
		}
		r.traffic.write(w)
		return nil
	})
}

func timestamp(t time.Time) int64 { return max(0, t.Unix()) }
