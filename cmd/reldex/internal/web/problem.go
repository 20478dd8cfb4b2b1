package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// A problem is a fault as a page shows it: beside the field that caused it, with its suggestions as links.
type problem struct {
	Field       string // the parameter at fault, if that can be told
	Message     string
	Suggestions []choice
}

// A field is a parameter that a form offers to correct.
type field struct{ Name, Label, Value string }

// fields returns the parameters that were given, in the order of the forms.
func (r *request) fields() (given []field) {
	for _, f := range []field{
		{Name: "q", Label: "Question"}, {Name: "in", Label: "In release"}, {Name: "from", Label: "From"}, {Name: "to", Label: "To"},
		{Name: "fixed-after", Label: "Fixed after"}, {Name: "image", Label: "Component"}, {Name: "stream", Label: "Stream"}, {Name: "repo", Label: "Repository"}, {Name: "year", Label: "Year"},
		{Name: "channel", Label: "Channel"}, {Name: "versions", Label: "Versions"}, {Name: "platform", Label: "Platform"}, {Name: "arch", Label: "Architecture"},
	} {
		if f.Value = r.text(f.Name); f.Value != "" {
			given = append(given, f)
		}
	}
	return given
}

// problemOf blames the field whose value a fault quotes, or else the one named otherwise.
func (r *request) problemOf(f fault, otherwise string) *problem {
	p := &problem{Field: otherwise}
	for _, given := range r.fields() {
		if strings.Contains(strings.ToLower(f.Message), strconv.Quote(strings.ToLower(given.Value))) {
			p.Field = given.Name
		}
	}
	var names []string
	p.Message, names = cutSuggestions(document.Hinted(f.Message).Text)
	for _, name := range names {
		p.Suggestions = append(p.Suggestions, choice{Label: name, URL: r.corrected(p.Field, name)})
	}
	return p
}

// cutSuggestions takes the list of names off the end of one of package query's messages.
func cutSuggestions(message string) (rest string, names []string) {
	for _, lead := range []string{"the nearest that are: ", "the nearest are ", "these are: ", " one of ", "did you mean "} {
		at := strings.LastIndex(message, lead)
		isUsersText := strings.Contains(message[at+1:], `"`)
		if at >= 0 && !isUsersText {
			end := at + len(lead)
			return message[:end], strings.Split(strings.TrimSuffix(message[end:], "?"), ", ")
		}
	}
	return message, nil
}

// corrected returns the request's address with a suggestion in place of what was at fault.
func (r *request) corrected(field, suggestion string) string {
	// Two builds of one version are offered as "TAG (DIGEST)".
	name, digest, _ := strings.Cut(strings.TrimSuffix(suggestion, ")"), " (")
	if strings.HasPrefix(digest, "sha256:") {
		name = digest
	}
	if kind, _ := query.KindOf(r.text("q")); field == "q" && kind == query.PullRequest {
		_, number, _ := strings.Cut(r.text("q"), "#")
		name += "#" + number
	}
	switch {
	case field != "":
		return address(r.URL.EscapedPath(), r.params, field, name)
	case r.PathValue("stream") != "":
		return streamURL(name)
	}
	return address(releaseURL(name), r.params)
}

// refuseAsPage shows a fault with a form to ask again.
func refuseAsPage(r *request, f fault) reply {
	view := struct {
		frame
		Status int
		Action string
		Fields []field
		Words  string // that could be searched for instead
	}{Status: f.Status, Action: r.URL.EscapedPath(), Fields: r.fields()}
	view.Title, view.Box = http.StatusText(f.Status), cmp.Or(r.text("q"), r.PathValue("release"), r.PathValue("stream"))
	otherwise := ""
	if r.URL.Path == "/fix" {
		view.Words, otherwise = r.text("q"), "q"
	}
	view.Problem = r.problemOf(f, otherwise)
	if !slices.ContainsFunc(view.Fields, func(given field) bool { return given.Name == view.Problem.Field }) {
		view.Problem.Field = ""
	}
	return asRefusal(r, f, "error", view)
}

func asRefusal[View any](r *request, f fault, name string, view View) reply {
	re, err := asPage(name, view)
	if err != nil {
		return refuseAsText(r, f)
	}
	re.status = f.Status
	return re
}
