package notes

import (
	"bytes"
	"path"
	"regexp"
	"strings"
)

// A Role is what a file is to the notes.
type Role int

// The roles of files.
const (
	Unrelated Role = iota
	Text           // a stream's notes, as plain text
	Assembly       // a stream's notes as AsciiDoc, which may include other files
	Release        // the AsciiDoc of one release
	Included       // other AsciiDoc that an assembly may include
)

var (
	textTitle    = regexp.MustCompile(`(?m)\A\s*# (?:Red Hat )?OpenShift Container Platform (\d+\.\d+) [Rr]elease [Nn]otes`)
	assemblyID   = regexp.MustCompile(`(?m)^\[id="ocp-(\d+)-(\d+)-release-notes`)
	notesName    = regexp.MustCompile(`^ocp-(\d+)-(\d+)-release-notes\.(?:txt|adoc)$`)
	releaseName  = regexp.MustCompile(`^zstream-(\d+)-(\d+)-\d+.*\.adoc$`)
	includedHead = regexp.MustCompile(`(?m)release_notes/ocp-\d|^=+ +RH[A-Z]A-`)
)

// Identify tells a file's role and, if it has one, its stream, by its path and its first bytes.
func Identify(file string, head []byte) (role Role, stream string) {
	name := strings.ToLower(path.Base(file))
	isSource := strings.HasSuffix(name, ".adoc")
	if !isSource && !bytes.Contains(head, []byte("elease")) {
		return Unrelated, "" // most files, which need not wait for the patterns
	}
	title, id := textTitle.FindSubmatch(head), assemblyID.FindSubmatch(head)
	named, release := notesName.FindStringSubmatch(name), releaseName.FindStringSubmatch(name)
	switch {
	case named != nil && isSource:
		return Assembly, named[1] + "." + named[2]
	case named != nil:
		return Text, named[1] + "." + named[2]
	case title != nil:
		return Text, string(title[1])
	case id != nil:
		return Assembly, string(id[1]) + "." + string(id[2])
	case release != nil:
		return Release, release[1] + "." + release[2]
	case name == "common-attributes.adoc":
		return Included, ""
	case isSource && strings.HasPrefix(name, "rn-"), isSource && includedHead.Match(head):
		return Included, ""
	}
	return Unrelated, ""
}

// AssemblyOf returns the path of a stream's notes on its branch of the documentation.
func AssemblyOf(stream string) string {
	return "release_notes/ocp-" + strings.ReplaceAll(stream, ".", "-") + "-release-notes.adoc"
}

// IsOfNotes tells by its name whether an included file has fixed bugs or known issues.
func IsOfNotes(file string) bool {
	name := strings.ToLower(path.Base(file))
	return releaseName.MatchString(name) || strings.HasPrefix(name, "rn-")
}

// InCheckout splits a path such as docs/modules/a.adoc into its checkout, "docs/", and
// the name that an include has for it, "modules/a.adoc".
func InCheckout(file string) (checkout, name string) {
	for _, dir := range []string{"/modules/", "/snippets/", "/_attributes/", "/release_notes/"} {
		if i := strings.LastIndex("/"+file, dir); i >= 0 {
			return file[:i], file[i:]
		}
	}
	dir, base := path.Split(file)
	return dir, "modules/" + base
}
