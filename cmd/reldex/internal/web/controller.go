package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// The release controller's documents.
type (
	tagList struct {
		Name string       `json:"name"`
		Tags []releaseTag `json:"tags"`
	}
	releaseTag struct {
		Name     string `json:"name"`
		Phase    string `json:"phase"`
		PullSpec string `json:"pullSpec"`
	}
	releaseInfo struct {
		Name  string          `json:"name"`
		Phase string          `json:"phase"`
		HTML  []byte          `json:"changeLog,omitempty"`
		JSON  json.RawMessage `json:"changeLogJson,omitempty"`
	}
)

// accepted is the phase of every release: a payload does not say how its tests went.
const accepted = "Accepted"

func tagOf(s index.Summary) releaseTag { return releaseTag{s.Version, accepted, publicPullSpec(s)} }

func controllerTags(r *request) (reply, error) {
	list := tagList{Name: r.PathValue("stream")}
	members, err := controllerStream(r.ix, list.Name)
	for _, position := range members {
		list.Tags = append(list.Tags, tagOf(r.ix.Releases()[position]))
	}
	return asJSON(list, err)
}

func controllerLatest(r *request) (reply, error) {
	members, err := controllerStream(r.ix, r.PathValue("stream"))
	if err != nil {
		return reply{}, err
	}
	inRange, err := parseRange(r.text("in"))
	if err != nil {
		return reply{}, err
	}
	back, err := r.number("rel")
	if err != nil {
		return reply{}, err
	}
	members = slices.DeleteFunc(members, func(position int) bool {
		version := r.ix.Releases()[position].Version
		return !inRange(version) || !startsWith(version, r.text("prefix"))
	})
	if back >= len(members) {
		return reply{}, notFound("no release of stream %s fits", r.PathValue("stream"))
	}
	return asJSON(tagOf(r.ix.Releases()[members[back]]), nil)
}

// parseRange reads a range as the controller does, by semver's rules, or
// failing that as reldex does.
func parseRange(text string) (has func(version string) bool, err error) {
	if within, err := semver.ParseRange(text); text != "" && err == nil {
		return func(version string) bool {
			v, err := semver.Parse(version)
			return err == nil && within(v)
		}, nil
	}
	set, err := index.ParseVersions(text)
	if err != nil {
		return nil, invalid("%v", err)
	}
	return set.Has, nil
}

// startsWith matches whole numbers: 4.1 is no prefix of 4.17.3.
func startsWith(version, prefix string) bool {
	rest, ok := strings.CutPrefix(version, prefix)
	return ok && (strings.TrimLeft(rest, digits) == rest || strings.TrimRight(prefix, digits) == prefix)
}

const digits = "0123456789"

func controllerRelease(r *request) (reply, error) {
	members, err := controllerStream(r.ix, r.PathValue("stream"))
	if err != nil {
		return reply{}, err
	}
	all := r.ix.Releases()
	at := slices.IndexFunc(members, func(position int) bool { return all[position].Version == r.PathValue("tag") })
	if at < 0 {
		return reply{}, invalid("tag %q is not in stream %s", r.PathValue("tag"), r.PathValue("stream"))
	}
	to := query.Describe(r.ix, members[at])
	info := releaseInfo{Name: to.Version, Phase: accepted}
	log, err := query.Changelog(r.Context(), r.ix, r.text("from"), to.Name, query.ChangelogOptions{Arch: to.Arch})
	if errors.Is(err, query.ErrNotIndexed) && r.text("from") == "" {
		return asJSON(info, nil) // there is none before it
	} else if err != nil {
		return reply{}, badTag(err)
	}
	var html, document bytes.Buffer
	html.WriteString("<h2>Changes from " + template.HTMLEscapeString(log.From.Version) + "</h2>\n")
	err = errors.Join(render.HTMLFragment(&html, log, r.links), render.JSON(&document, log, r.links))
	info.HTML, info.JSON = html.Bytes(), document.Bytes()
	return asJSON(info, err)
}

func controllerChangelog(r *request) (reply, error) {
	if err := r.require("from", "to"); err != nil {
		return reply{}, err
	}
	contentType, write := textType, render.Markdown
	switch format := r.text("format"); format {
	case "", "markdown":
	case "json":
		contentType, write = jsonType, render.JSON
	case "html":
		contentType, write = htmlType, writeControllerPage
	default:
		return reply{}, invalid("format %q is unknown: use markdown, html or json", format)
	}
	o := query.ChangelogOptions{Arch: r.text("arch")}
	log, err := query.Changelog(r.Context(), r.ix, r.text("from"), r.text("to"), o)
	if errors.Is(err, query.ErrAmbiguous) && o.Arch == "" {
		o.Arch = defaultArch
		log, err = query.Changelog(r.Context(), r.ix, r.text("from"), r.text("to"), o)
	}
	if err != nil {
		return reply{}, badTag(err)
	}
	return written(contentType, func(w io.Writer) error { return write(w, log, r.links) })
}

// badTag gives an unknown release the status that the controller gives it.
func badTag(err error) error {
	if errors.Is(err, query.ErrNotIndexed) {
		return invalid("%v", err)
	}
	return err
}

// writeControllerPage stands in for [render.HTML], whose inline style the
// security policy forbids.
func writeControllerPage(w io.Writer, log *query.Log, links render.Links) error {
	var fragment strings.Builder
	if err := render.HTMLFragment(&fragment, log, links); err != nil {
		return err
	}
	return writePage(w, "controller", struct {
		frame
		*query.Log
		Body template.HTML
	}{frame{Title: log.From.Version + " to " + log.To.Version}, log, template.HTML(fragment.String())})
}
