package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/rig"
)

// realServices stands before the corpus's server, and does at once all that Quay,
// a site's mirror and GitHub do to a client.
func realServices(t *testing.T, corpus string) http.Handler {
	relay := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", corpus },
		ModifyResponse: func(reply *http.Response) error {
			if link, ok := strings.CutPrefix(reply.Header.Get("Link"), "</"); ok {
				reply.Header.Set("Link", "<https://"+reply.Request.Host+"/"+link)
			}
			return nil
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}

	// No listing that starts again after a failure would reach its end.
	registry := http.NewServeMux()
	registry.Handle("/v2/series/release/tags/list", rig.Flaky(relay, rig.Every(4, rig.Throttle, rig.BadGateway)))
	registry.Handle("/", rig.Flaky(relay, rig.Every(97, rig.Throttle, rig.BadGateway)))

	throttled := rig.Flaky(relay, rig.Every(40, rig.GitLimit, rig.GitLimitEdge))
	git := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusUnauthorized) // the login is stale
			return
		}
		if strings.Contains(r.URL.Path, "-operator/") {
			r.Header.Del("Git-Protocol") // these are on a server that has only version 0
		}
		throttled.ServeHTTP(w, r)
	})

	all := http.NewServeMux()
	all.Handle("/v2/", rig.SiteMirror(t, registry, "http://"+corpus, httptest.NewTLSServer))
	all.Handle("/git/", git)
	return all
}

func TestCorpusThroughRealServices(t *testing.T) {
	corpus, _ := rig.ServeCorpus(t)
	clean, troubled, home := t.TempDir(), t.TempDir(), t.TempDir()
	reldex(t, 0, clean, backfillArgs(corpus, corpus+"/series/release")...)

	server := httptest.NewTLSServer(realServices(t, corpus))
	defer server.Close()
	// By name, the mirror is another host than its token server and its storage.
	host := strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	write := func(name string, content []byte) string {
		rig.Must(t, os.WriteFile(filepath.Join(home, name), content, 0o600))
		return filepath.Join(home, name)
	}
	// The releases keep the name that they have in the clean index.
	mirrors := "spec: {imageDigestMirrors: [{source: '" + corpus + "', mirrors: ['" + host + "'], mirrorSourcePolicy: NeverContactSource}]}"
	backfill := command(troubled, "backfill", corpus+"/series/release", "-o", "json", "--insecure",
		"--idms-file", write("idms.yaml", []byte(mirrors)),
		"--registry-config", write("pull-secret", rig.PullSecret(host, "me", "expired")),
		"--git-rewrite", "https://github.com/=https://"+host+"/git/")
	backfill.Env = append(backfill.Env, "NETRC="+write("netrc", []byte("machine localhost login me password expired\n")))

	warnings := strings.Join(decode[ingest.Report](t, output(t, 0, backfill)).Warnings, "\n")
	for _, want := range []string{"$GITHUB_TOKEN", "refused the entry for localhost", "pull-secret"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning has %q:\n%s", want, warnings)
		}
	}
	if reldex(t, 0, troubled, "export", "-") != reldex(t, 0, clean, "export", "-") {
		t.Error("the export differs from a clean run's")
	}
}
