package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// description loads the served OpenAPI document, and makes its schemas refuse
// keys that they do not name. As published they must allow them, for replies
// gain keys.
func description(s *site) *openapi3.T {
	s.t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData([]byte(s.get("/api/v1/openapi.json", http.StatusOK).body))
	rig.Must(s.t, err)
	rig.Must(s.t, doc.Validate(s.t.Context()))
	var seal func(*openapi3.SchemaRef)
	seal = func(ref *openapi3.SchemaRef) {
		if ref == nil {
			return
		}
		seal(ref.Value.Items)
		for _, property := range ref.Value.Properties {
			ref.Value.AdditionalProperties.Has = new(false)
			seal(property)
		}
	}
	for _, item := range doc.Paths.Map() {
		for _, response := range operationOf(item).Responses.Map() {
			for _, media := range response.Value.Content {
				seal(media.Schema)
			}
		}
	}
	return doc
}

func operationOf(item *openapi3.PathItem) *openapi3.Operation { return cmp.Or(item.Get, item.Post) }

func TestOpenAPIHasTheRoutesAndParameters(t *testing.T) {
	described, served := map[string][]string{}, map[string][]string{}
	for path, item := range description(servedSite(t)).Paths.Map() {
		described[path] = nil
		for _, p := range operationOf(item).Parameters {
			if p.Value.In == "query" {
				described[path] = append(described[path], p.Value.Name)
			}
		}
	}
	for _, r := range routes() {
		if strings.HasPrefix(r.pattern, "/api/v1/") || slices.Contains([]string{"/changelog", "/releasetag/{tag}/json", "/healthz", "/metrics"}, r.pattern) {
			served[r.pattern] = r.params
		}
	}
	if !maps.EqualFunc(described, served, slices.Equal) {
		t.Errorf("described:\n%v\nserved:\n%v", described, served)
	}
}

func TestOpenAPIFitsTheReplies(t *testing.T) {
	s := servedSite(t)
	s.add("4.3.2", "amd64", lost("a"))
	s.add("4.3.3", "amd64", lost("b"))
	for z := range 2 {
		list := filepath.Join(t.TempDir(), fmt.Sprint("4.1.", z, ".txt"))
		rig.Must(t, os.WriteFile(list, fmt.Appendf(nil, "kernel-5.14.0-%d.el9_4.x86_64\n", z), 0o644))
		s.ingest(list, "")
	}
	// The first example of each route has just the parameters that it requires.
	examples := map[string][]string{
		"/api/v1/which": {"q=OCPBUGS-101", "q=OCPBUGS-101&in=4.1.0", "q=OCPBUGS-160&in=4.2.2", "q=OCPBUGS-180", "q=CVE-2025-2222", "q=CVE-2025-2222&in=4.1.1", "q=OCPBUGS-999&in=4.3.2",
			"q=example/network-operator%2312", "q=" + s.Network.Tip("main"), "q=" + s.Payloads[0].Images[0].Digest()},
		"/api/v1/cves":      {"to=4.1.1", "to=4.1.0&open=true", "from=4.1.0&to=4.3.2"},
		"/api/v1/modules":   {"to=4.1.1", "from=4.1.0&to=4.3.2"},
		"/api/v1/rpms":      {"to=4.1.1", "from=4.1.0&to=4.1.1"},
		"/api/v1/search":    {"q=leak", "q=netlink&facets=true", "q=nothing"},
		"/api/v1/missing":   {"from=4.1.2&to=4.2.0", "from=4.2.1&to=4.2.2", "from=4.3.2&to=4.3.0"},
		"/api/v1/plan":      {"from=4.1.0", "from=4.1.2&to=4.2", "from=4.2.2&to=4.1.0"},
		"/api/v1/changelog": {"to=4.1.1", "from=4.1.0&to=4.2.2&complete=true", "from=4.2.2&to=4.2.0&complete=true", "to=4.3.2", "to=4.3.3", "from=4.3.2&to=4.3.1", "to=4.1.1&format=markdown"},
		"/api/v1/bugs":      {"to=4.1.1", "to=4.3.3&complete=true"},
		"/api/v1/info":      {"release=4.1.1"},
		"/api/v1/triage":    {"in=4.1.1", "in=4.1.1&format=csv", "in=4.1.1&format=markdown"},
		"/api/v1/fleet":     {"", "fix=OCPBUGS-150&fix=CVE-2025-2222", "format=csv", "format=html"},
		"/changelog":        {"from=4.1.0&to=4.1.1", "from=4.1.0&to=4.1.1&format=html", "from=4.1.0&to=4.1.1&format=json"},
	}
	for pattern, item := range description(s).Paths.Map() {
		path := strings.NewReplacer("{stream}", "4-stable", "{tag}", "4.2.1").Replace(pattern)
		fits := func(params string) int {
			method, sent := http.MethodGet, ""
			if item.Post != nil {
				method, sent = http.MethodPost, "CVE,Image\nCVE-2025-2222,\nCVE-2025-1111,console\nCVE-2025-1,elsewhere\n"
			}
			if pattern == "/api/v1/fleet" {
				sent = "name,version\nedge,4.1.0\nlab,4.9.9\n"
			}
			r := must(fetch(method, s.url+path+"?"+params, sent))
			response := operationOf(item).Responses.Status(r.status)
			if response == nil {
				response = operationOf(item).Responses.Default()
			}
			mediaType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
			media := response.Value.Content[mediaType]
			var body any = r.body
			if mediaType == jsonType {
				rig.Must(t, json.Unmarshal([]byte(r.body), &body))
			}
			if media == nil {
				t.Errorf("%s?%s: a %d in %s is not described", path, params, r.status, mediaType)
			} else if err := media.Schema.Value.VisitJSON(body); err != nil {
				t.Errorf("%s?%s: %.500v", path, params, err)
			}
			return r.status
		}
		if examples[pattern] == nil {
			examples[pattern] = []string{""}
		}
		for _, params := range examples[pattern] {
			if status := fits(params); status != http.StatusOK {
				t.Errorf("%s?%s: status %d", path, params, status)
			}
		}
		// A parameter is read if nonsense in it is refused, and required if its absence is.
		for _, p := range operationOf(item).Parameters {
			base := must(url.ParseQuery(examples[pattern][0]))
			with := func(value string) string { return strings.TrimPrefix(address("", base, p.Value.Name, value), "?") }
			if p.Value.In != "query" {
				continue
			}
			if p.Value.Name != "q" && fits(with("nonsense")) == http.StatusOK {
				t.Errorf("%s ignores %s", path, p.Value.Name)
			}
			isInferred := pattern == "/api/v1/triage" && p.Value.Name == "in" // from digests, of which this report has none
			if refused := fits(with("")) == http.StatusBadRequest; refused != (p.Value.Required || isInferred) {
				t.Errorf("%s without %s: refused is %v", path, p.Value.Name, refused)
			}
		}
	}
}

// Replies leave out keys that have no value, so their types are compared too.
func TestOpenAPIHasEveryKey(t *testing.T) {
	var compare func(reflect.Type, *openapi3.Schema)
	compare = func(typ reflect.Type, schema *openapi3.Schema) {
		switch {
		case typ.Kind() == reflect.Pointer:
			compare(typ.Elem(), schema)
		case typ.Kind() == reflect.Slice:
			compare(typ.Elem(), schema.Items.Value)
		case typ.Kind() == reflect.Struct && typ.PkgPath() != "time":
			unmatched := maps.Clone(schema.Properties)
			for _, field := range reflect.VisibleFields(typ) {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if property := schema.Properties[key]; property != nil {
					compare(field.Type, property.Value)
				} else if key != "" && key != "-" {
					t.Errorf("%s of %v is not described", key, typ)
				}
				delete(unmatched, key)
			}
			for key := range unmatched {
				t.Errorf("%v has no %s", typ, key)
			}
		}
	}
	schemas := description(servedSite(t)).Components.Schemas
	for _, typ := range []reflect.Type{
		reflect.TypeFor[query.Answer](), reflect.TypeFor[query.Results](), reflect.TypeFor[query.Losses](),
		reflect.TypeFor[query.Upgrade](), reflect.TypeFor[query.Triaged](), reflect.TypeFor[query.FleetReport](),
		reflect.TypeFor[query.Listing](), reflect.TypeFor[query.State](), reflect.TypeFor[query.CVEList](), reflect.TypeFor[query.ModuleListing](),
	} {
		compare(typ, schemas[typ.Name()].Value)
	}
}
