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
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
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
	if format := r.text("format"); !slices.Contains([]string{"", "json", "short"}, format) {
		return reply{}, invalid("format %q is unknown: use json", format)
	}
	for _, phase := range r.params["phase"] {
		if !slices.Contains([]string{"", accepted, "Rejected", "Ready", "Pending", "Failed"}, phase) {
			return reply{}, invalid("phase %q is unknown: every release here is %s", phase, accepted)
		}
	}
	list := tagList{Name: r.PathValue("stream"), Tags: []releaseTag{}}
	members, err := controllerStream(r.ix, list.Name)
	if r.text("phase") != "" && !slices.Contains(r.params["phase"], accepted) {
		members = nil
	}
	for _, position := range members {
		list.Tags = append(list.Tags, tagOf(r.ix.Releases()[position]))
	}
	return asJSON(list, err)
}

// controllerAccepted lists the versions of every stream, newest first.
func controllerAccepted(r *request) (reply, error) {
	versions := map[string][]string{}
	for name, members := range controllerStreams(r.ix) {
		for _, position := range members {
			versions[name] = append(versions[name], r.ix.Releases()[position].Version)
		}
	}
	return asJSON(versions, nil)
}

// controllerInfo replies with what `oc adm release info -o json` prints.
func controllerInfo(r *request) (reply, error) {
	position, err := query.Find(r.ix, r.PathValue("tag"), "")
	if errors.Is(err, query.ErrAmbiguous) {
		position, err = query.Find(r.ix, r.PathValue("tag"), defaultArch)
	}
	if err != nil {
		return reply{}, badTag(err)
	}
	return r.info(position)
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
	tag := tagOf(r.ix.Releases()[members[back]])
	switch format := r.text("format"); format {
	case "", "json":
		return asJSON(tag, nil)
	case "name":
		return content(textType, []byte(tag.Name+"\n")), nil
	case "pullSpec":
		return content(textType, []byte(tag.PullSpec+"\n")), nil
	case "downloadURL": // as from a controller that serves no tools
		return content(textType, []byte("\n")), nil
	default:
		return reply{}, invalid("format %q is unknown: use json, name, pullSpec or downloadURL", format)
	}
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
	set, err := release.ParseVersions(text)
	if err != nil {
		return nil, invalid("%v", err)
	}
	return set.Has, nil
}

// startsWith matches whole numbers: 4.1 is no prefix of 4.17.3.
func startsWith(version, prefix string) bool {
	rest, ok := strings.CutPrefix(version, prefix)
	splitsNumber := strings.TrimRight(prefix, digits) != prefix && strings.TrimLeft(rest, digits) != rest
	return ok && !splitsNumber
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
		return reply{}, notFound("tag %q is not in stream %s", r.PathValue("tag"), r.PathValue("stream"))
	}
	to := query.Describe(r.ix, members[at])
	answer := releaseInfo{Name: to.Version, Phase: accepted}
	switch format := strings.ToLower(r.text("format")); format {
	case "", "json":
	case "short":
		return asJSON(answer, nil)
	default:
		return reply{}, invalid("format %q is unknown: use short or json", format)
	}
	log, err := query.Changelog(r.Context(), r.ix, r.text("from"), to.Name, query.ChangelogOptions{Arch: to.Arch})
	if errors.Is(err, query.ErrNotIndexed) && r.text("from") == "" {
		return asJSON(answer, nil) // there is none before it
	} else if err != nil {
		return reply{}, err
	}
	var html, ocs bytes.Buffer
	html.WriteString("<h2>Changes from " + template.HTMLEscapeString(log.From.Version) + "</h2>\n")
	err = errors.Join(report.Changelog(log, r.links).HTMLBlocks(&html, unfolded), render.JSON(&ocs, log, r.links))
	answer.HTML, answer.JSON = html.Bytes(), ocs.Bytes()
	return asJSON(answer, err)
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
		contentType, write = htmlType, writeChangelogPage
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
	re, err := written(contentType, func(w io.Writer) error { return write(w, log, r.links) })
	re.anyOrigin = true
	return re, err
}

// badTag gives an unknown release the status that the controller gives it outside /api/.
func badTag(err error) error {
	if errors.Is(err, query.ErrNotIndexed) {
		return invalid("%v", err)
	}
	return err
}

// unfolded gives a changelog's HTML the plain headings and lists that the controller's has.
var unfolded = document.Options{Complete: true}

func writeChangelogPage(w io.Writer, log *query.Log, links render.Links) error {
	return report.Changelog(log, links).HTML(w, unfolded)
}
