package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// A request is a question, with all that is needed to answer it. Pages and the
// API read their parameters through it, so both give them the same meaning.
type request struct {
	*http.Request
	params   url.Values
	body     []byte // of a posted route
	links    render.Links
	traffic  *prometheus.HistogramVec
	kept     *keptUploads
	clusters []string     // as in Options
	ix       *index.Index // not to be used once the route has answered
	now      time.Time
}

func (r *request) text(name string) string { return strings.TrimSpace(r.params.Get(name)) }

// only returns some of the parameters.
func (r *request) only(names ...string) url.Values {
	kept := url.Values{}
	for _, name := range names {
		kept[name] = r.params[name]
	}
	return kept
}

// require refuses a request that lacks one of some parameters.
func (r *request) require(names ...string) error {
	for _, name := range names {
		if r.text(name) == "" {
			return invalid("parameter %q is required", name)
		}
	}
	return nil
}

// number reads a parameter that counts, and is 0 if it is left out.
func (r *request) number(name string) (int, error) {
	if r.text(name) == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(r.text(name))
	if err != nil || n < 0 {
		return 0, invalid("parameter %q must be a whole number, not %q", name, r.text(name))
	}
	return n, nil
}

// flag reads a parameter that is true or false, and false if it is left out.
func (r *request) flag(name string) (bool, error) {
	if r.text(name) == "" {
		return false, nil
	}
	on, err := strconv.ParseBool(r.text(name))
	if err != nil {
		return false, invalid("parameter %q must be true or false, not %q", name, r.text(name))
	}
	return on, nil
}

func (r *request) which() (*query.Answer, error) {
	if err := r.require("q"); err != nil {
		return nil, err
	}
	o, err := r.whichOptions()
	if err != nil {
		return nil, err
	}
	return query.Which(r.Context(), r.ix, r.text("q"), o)
}

func (r *request) whichOptions() (query.WhichOptions, error) {
	all, err := r.flag("all")
	return query.WhichOptions{In: r.text("in"), Arch: r.text("arch"), Image: r.text("image"), AllImages: all}, err
}

func (r *request) searchOptions() (o query.SearchOptions, err error) {
	o = query.SearchOptions{
		Stream: r.text("stream"), Image: r.text("image"), Repo: r.text("repo"),
		From: r.text("from"), To: r.text("to"), FixedAfter: r.text("fixed-after"), Arch: r.text("arch"),
	}
	if o.Year, err = r.number("year"); err != nil {
		return o, err
	}
	if o.Limit, err = r.number("limit"); err != nil {
		return o, err
	}
	if o.Offset, err = r.number("offset"); err != nil {
		return o, err
	}
	o.Facets, err = r.flag("facets")
	return o, err
}

func (r *request) changelogOptions() (o query.ChangelogOptions, err error) {
	o.Arch = r.text("arch")
	for _, image := range r.params["image"] {
		if image != "" {
			o.Images = append(o.Images, image)
		}
	}
	if o.Complete, err = r.flag("complete"); err != nil {
		return o, err
	}
	o.AsPublished, err = r.flag("asPublished")
	return o, err
}
