package web

import (
	"io"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"github.com/reldex/reldex/query"
)

// newTraffic counts requests by their route's pattern and not their path, so there are only so many series.
func newTraffic() *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "reldex_http_request_duration_seconds",
		Help:    "How long requests took, with their wait for a turn.",
		Buckets: []float64{0.005, 0.025, 0.1, 0.5, 2.5, 10},
	}, []string{"route", "code"})
}

func metrics(r *request) (reply, error) {
	state, err := query.Status(r.ix)
	if err != nil {
		return reply{}, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(r.traffic)
	addGauges(promauto.With(registry), state)
	families, err := registry.Gather()
	if err != nil {
		return reply{}, err
	}
	return written(string(expfmt.NewFormat(expfmt.TypeTextPlain)), func(w io.Writer) error {
		for _, family := range families {
			if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
				return err
			}
		}
		return nil
	})
}

func addGauges(add promauto.Factory, state *query.State) {
	gauge := func(name, help string, value float64) {
		add.NewGauge(prometheus.GaugeOpts{Name: name, Help: help}).Set(value)
	}
	gauge("reldex_index_releases", "Releases in the index.", float64(state.Releases))
	gauge("reldex_index_repositories", "Repositories in the index.", float64(state.Repositories))
	gauge("reldex_index_commits", "Commits in the index.", float64(state.Commits))
	gauge("reldex_index_gaps", "Gaps in the index.", float64(len(state.Gaps)))
	gauge("reldex_index_size_bytes", "The size of the index on disk.", float64(state.Bytes))
	gauge("reldex_index_updated_timestamp_seconds", "When the index was last written to.", timestamp(state.Updated))
	gauge("reldex_newest_commit_timestamp_seconds", "The date of the newest commit, or 0.", timestamp(state.NewestCommit))
	published := add.NewGaugeVec(prometheus.GaugeOpts{
		Name: "reldex_feed_published_timestamp_seconds", Help: "The publisher's date of a feed's newest fact, or 0.",
	}, []string{"feed"})
	for _, feed := range state.Feeds {
		published.WithLabelValues(feed.Name).Set(timestamp(feed.Date))
	}
}

func timestamp(t time.Time) float64 { return float64(max(0, t.Unix())) }
