package web

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

const (
	maxHeaderBytes = 96 << 10
	maxURLBytes    = 64 << 10 // for a pasted log of maxWords, with its escapes
	// maxQuestions is how many are answered at once, which bounds the server's memory. The others wait in order.
	maxQuestions = 16
)

// securityPolicy also allows the style of a saved document, which a browser may open from here.
var securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self' " + document.StyleSource() +
	"; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type server struct {
	live     *liveIndex
	links    render.Links
	log      *slog.Logger
	deadline time.Duration // of a request, with its wait for a turn
	turns    *semaphore.Weighted
	traffic  *prometheus.HistogramVec
	kept     keptUploads
	clusters []string
}

func newServer(o Options) (*server, error) {
	first, err := openGeneration(o.Index)
	if err != nil {
		return nil, err
	}
	log := cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return &server{
		live: &liveIndex{dir: o.Index, log: log, current: first}, links: o.Links, log: log, clusters: o.Clusters,
		deadline: 30 * time.Second, turns: semaphore.NewWeighted(maxQuestions), traffic: newTraffic(),
	}, nil
}

func (s *server) handler() (http.Handler, error) {
	mux := http.NewServeMux()
	for _, route := range routes() {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	compressed, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	if err != nil {
		return nil, err
	}
	return compressed(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", securityPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})), nil
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, route route) {
	ctx, cancel := context.WithTimeout(r.Context(), s.deadline)
	defer cancel()
	req := &request{Request: r.WithContext(ctx), links: s.links, traffic: s.traffic, kept: &s.kept, clusters: s.clusters}
	start := time.Now()
	if route.isPosted() { // a body may take as long to arrive as a request may last
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(s.deadline))
	}

	re, err := s.answer(req, route)
	if err != nil {
		f := faultOf(err)
		if f.Status == http.StatusInternalServerError {
			s.log.Error("cannot answer", "url", r.URL.String(), "error", err)
		}
		if f.Status == http.StatusMethodNotAllowed {
			w.Header().Set("Allow", strings.Join(route.methods(), ", "))
		}
		re = route.refuse(req, f)
	}
	s.traffic.WithLabelValues(route.pattern, strconv.Itoa(re.status)).Observe(time.Since(start).Seconds())
	re.send(w)
}

// answer checks a request, waits for its turn and makes its reply.
func (s *server) answer(r *request, route route) (re reply, err error) {
	switch {
	case !slices.Contains(route.methods(), r.Method):
		return re, fault{http.StatusMethodNotAllowed, "this server only reads: use " + strings.Join(route.methods(), " or ")}
	case len(r.RequestURI) > maxURLBytes:
		return re, fault{http.StatusRequestURITooLong, fmt.Sprintf("the address is longer than %d bytes", maxURLBytes)}
	case route.isPosted() && r.ContentLength > route.maxBody:
		return re, route.bodyTooLarge()
	case !route.isPosted() && r.ContentLength != 0: // it is -1 for a body in chunks
		return re, fault{http.StatusRequestEntityTooLarge, "a request may have no body"}
	}
	if r.params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return re, invalid("the query string cannot be read: %v", err)
	}
	if err := route.check(r.params); err != nil {
		return re, err
	}

	if !route.immediate {
		if s.turns.Acquire(r.Context(), 1) != nil {
			return re, errBusy
		}
		defer s.turns.Release(1)
	}
	if route.isPosted() {
		if r.body, err = route.readBody(r.Body); err != nil {
			return re, err
		}
		defer func() { r.body = nil }() // the request outlives this while its reply is sent
	}
	g := s.live.acquire()
	if g == nil {
		return re, fault{http.StatusServiceUnavailable, "the server is shutting down"}
	}
	defer g.release()

	r.ix, r.now = g.Index, time.Now()
	etag := g.etag(r.now)
	if !route.volatile && strings.Contains(r.Header.Get("If-None-Match"), strings.TrimPrefix(etag, "W/")) {
		return reply{status: http.StatusNotModified, etag: etag}, nil
	}
	if re, err = route.answer(r); err != nil {
		return re, err
	}
	if re.status == http.StatusOK && !route.volatile {
		re.etag = etag
	}
	return re, nil
}
