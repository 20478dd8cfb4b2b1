// Package csaf reads Red Hat's security advisories and VEX files, and keeps what
// they say of OpenShift 4 and of RHEL from version 8 on.
package csaf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
)

// maxSize is the limit on one file. Memory grows with the products that a file lists.
const maxSize = 512 << 20

// vexFeedEngine writes the files of vex-feed/. Those of vex/ are from "Red Hat SDEngine".
const vexFeedEngine = "CSAF Generator"

// document is the parts of a CSAF file that are read. The decoder skips the rest.
type document struct {
	Document struct {
		Version   string `json:"csaf_version"`
		Title     string `json:"title"`
		Publisher struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"publisher"`
		Severity struct {
			Text string `json:"text"`
		} `json:"aggregate_severity"`
		Tracking struct {
			ID        string    `json:"id"`
			Issued    time.Time `json:"initial_release_date"`
			Updated   time.Time `json:"current_release_date"`
			Generator struct {
				Engine struct {
					Name string `json:"name"`
				} `json:"engine"`
			} `json:"generator"`
		} `json:"tracking"`
		Notes []struct {
			Text string `json:"text"`
		} `json:"notes"`
		References []struct {
			URL string `json:"url"`
		} `json:"references"`
	} `json:"document"`
	Tree            productTree     `json:"product_tree"`
	Vulnerabilities []vulnerability `json:"vulnerabilities"`
}

type vulnerability struct {
	CVE   string `json:"cve"`
	Title string `json:"title"`
	IDs   []struct {
		Text string `json:"text"`
	} `json:"ids"`
	Status struct {
		Fixed         []string `json:"fixed"`
		Affected      []string `json:"known_affected"`
		NotAffected   []string `json:"known_not_affected"`
		Investigating []string `json:"under_investigation"`
	} `json:"product_status"`
	Flags []struct {
		Label    string   `json:"label"`
		Products []string `json:"product_ids"`
	} `json:"flags"`
	Remediations []remediation `json:"remediations"`
	Threats      []struct {
		Category string `json:"category"`
		Details  string `json:"details"`
	} `json:"threats"`
}

type remediation struct {
	Category string    `json:"category"`
	URL      string    `json:"url"`
	Date     time.Time `json:"date"`
	Products []string  `json:"product_ids"`
}

// Recognises tells by a file's first kilobytes whether it is CSAF, of any vendor or version.
func Recognises(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(`"`+key)) }
	isObject := bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
	return isObject && slices.ContainsFunc([]string{"csaf_", "product_tree", "aggregate_severity"}, has)
}

// Parse reads one file. A bulletin that concerns only other products comes back
// withdrawn, for an earlier copy of it may have concerned these.
func Parse(r io.Reader) (fact.Bulletin, error) {
	var doc document
	limited := &io.LimitedReader{R: r, N: maxSize}
	// Looking for a repeated key would cost a fifth of the time.
	err := json.UnmarshalRead(limited, &doc, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	switch version := doc.Document.Version; {
	case version != "" && version != "2.0":
		return fact.Bulletin{}, fmt.Errorf("it is of CSAF %.20q, and reldex reads only 2.0", version)
	case limited.N == 0:
		return fact.Bulletin{}, fmt.Errorf("it is larger than the limit of %d MiB", maxSize>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fact.Bulletin{}, errors.New("the CSAF file is cut off")
	case err != nil:
		return fact.Bulletin{}, fmt.Errorf("it is not valid CSAF: %w", err)
	}
	if err := doc.validate(); err != nil {
		return fact.Bulletin{}, err
	}
	return doc.bulletin(), nil
}

func (d *document) validate() error {
	head := &d.Document
	namespace, _ := url.Parse(head.Publisher.Namespace)
	isRedHats := namespace != nil && strings.HasSuffix("."+namespace.Hostname(), ".redhat.com")
	switch {
	case head.Version == "":
		return errors.New("it states no csaf_version")
	case !isRedHats:
		return fmt.Errorf("it is CSAF from %.80q, and reldex reads only Red Hat's", cmp.Or(head.Publisher.Name, head.Publisher.Namespace))
	case bulletinID(head.Tracking.ID) == "":
		return fmt.Errorf("its id, %.40q, is neither an erratum's nor a CVE's", head.Tracking.ID)
	}
	return nil
}

func (d *document) bulletin() fact.Bulletin {
	head := &d.Document
	b := fact.Bulletin{
		ID: bulletinID(head.Tracking.ID), Issued: head.Tracking.Issued, Updated: head.Tracking.Updated,
		Title: shortTitle(head.Title), Severity: severity(head.Severity.Text),
	}
	b.FromVEXFeed = b.IsVEX() && head.Tracking.Generator.Engine.Name == vexFeedEngine
	products := newCatalog(&d.Tree)
	all := newStatements(&b, products)
	for i := range d.Vulnerabilities {
		v := &d.Vulnerabilities[i]
		id := strings.ToUpper(v.CVE)
		if places := all.of(v); len(places) > 0 && index.KindOfID(id).IsVulnerability() {
			b.CVEs = append(b.CVEs, fact.BulletinCVE{ID: id, Title: v.Title, Severity: v.severity(&b), Statements: places})
		}
	}
	if products.hasOpenShift && !b.IsVEX() {
		b.Release = d.release()
	}
	if b.Release != "" {
		b.Bugs = d.bugs()
	}
	if len(b.CVEs) == 0 && b.Release == "" {
		return fact.Bulletin{ID: b.ID, Updated: b.Updated, Withdrawn: true, FromVEXFeed: b.FromVEXFeed}
	}
	return b
}

// shortTitle drops the "Red Hat Security Advisory: " of an erratum's title.
func shortTitle(title string) string {
	if _, rest, found := strings.Cut(title, " Advisory: "); found {
		return rest
	}
	return title
}

func severity(text string) string {
	text = strings.ToLower(text)
	if slices.Contains([]string{"low", "moderate", "important", "critical"}, text) {
		return text
	}
	return ""
}

// severity is a VEX file's own, as its threats may differ by product. An erratum's is that of its worst CVE.
func (v *vulnerability) severity(b *fact.Bulletin) string {
	if b.IsVEX() && b.Severity != "" {
		return b.Severity
	}
	for _, threat := range v.Threats {
		if threat.Category == "impact" {
			return severity(threat.Details)
		}
	}
	return ""
}

var (
	releaseInTitle = regexp.MustCompile(`^(?:Red Hat )?OpenShift Container Platform (?:release )?v?(\d+\.\d+\.\d+)\b`)
	bugInAddress   = regexp.MustCompile(`^https?://(?:bugzilla\.redhat\.com/(?:show_bug\.cgi\?id=)?|(?:issues\.redhat\.com|redhat\.atlassian\.net)/browse/)([\w-]+)$`)
)

// release returns the version that an erratum's title begins with, or else its first note.
func (d *document) release() string {
	texts := []string{shortTitle(d.Document.Title)}
	if len(d.Document.Notes) > 0 {
		texts = append(texts, d.Document.Notes[0].Text)
	}
	for _, text := range texts {
		if match := releaseInTitle.FindStringSubmatch(strings.Join(strings.Fields(text), " ")); match != nil {
			return match[1]
		}
	}
	return ""
}

// bugs returns the bugs among the references. Those that only track a CVE are left
// out: an erratum may mend one image of many.
func (d *document) bugs() (bugs []string) {
	trackers := map[string]bool{}
	for i := range d.Vulnerabilities {
		for _, id := range d.Vulnerabilities[i].IDs {
			trackers[id.Text] = true
		}
	}
	for _, reference := range d.Document.References {
		match := bugInAddress.FindStringSubmatch(reference.URL)
		if match != nil && !trackers[match[1]] && index.KindOfID(match[1]).IsID() {
			bugs = append(bugs, match[1])
		}
	}
	slices.Sort(bugs)
	return slices.Compact(bugs)
}

// IDOfFile returns the id of the bulletin at a path such as 2025/rhsa-2025_3301.json, or "".
func IDOfFile(name string) string {
	base, isJSON := strings.CutSuffix(path.Base(name), ".json")
	if !isJSON {
		return ""
	}
	return bulletinID(base)
}

// bulletinID returns the id of the CVE or the erratum that a text names, or "".
func bulletinID(text string) string {
	if id := strings.ToUpper(text); index.KindOfID(id).IsVulnerability() {
		return id
	}
	return fact.ErratumID(text)
}
