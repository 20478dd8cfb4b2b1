package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// maxLifeCycleFile is the limit on a reply of the life-cycle API, in MiB. OpenShift's has 0.05.
const maxLifeCycleFile = 16

func lifeCycles() *format {
	return &format{
		kind: "streams' life cycles", feed: fact.FeedLifeCycle,
		url:       "https://access.redhat.com/product-life-cycles/api/v1/products?name=OpenShift%20Container%20Platform%204",
		credit:    "The dates of OpenShift's support, from Red Hat's Product Life Cycle Data API",
		newReader: func(r *run) formatReader { return &lifeCycleReader{run: r} },
	}
}

type lifeCycleReader struct {
	*run
	copies [][]fact.LifeCycle
}

func (r *lifeCycleReader) wants(f *feed.File) bool {
	has := func(text string) bool { return bytes.Contains(f.Head, []byte(text)) }
	hasPhases := has(`"all_phases"`) || has(`"phases"`)
	return bytes.HasPrefix(bytes.TrimSpace(f.Head), []byte("{")) && has(`"data"`) && hasPhases
}

func (r *lifeCycleReader) read(f *feed.File) error {
	text, err := f.ReadAll(maxLifeCycleFile)
	if err != nil {
		return err
	}
	cycles, err := parseLifeCycles(text)
	if err == nil {
		r.copies = append(r.copies, cycles)
	}
	return err
}

// finish takes each reply as a whole copy, for JSON that is cut off does not parse.
// None takes a stream away: the publisher drops old ones, and their dates still hold.
func (r *lifeCycleReader) finish(from origin) (counts factCounts, err error) {
	for _, cycles := range r.copies {
		c := fact.FeedCopy{Feed: fact.FeedLifeCycle, Kind: fact.WholeCopy, Edition: cycles[0].Edition}
		err := r.takeCopy(c, from, func(effect) error {
			changed, err := r.w.AddLifeCycles(cycles...)
			counts.read, counts.changed, counts.date = counts.read+len(cycles), counts.changed+changed, later(counts.date, c.Date)
			return err
		})
		if err != nil {
			return counts, err
		}
	}
	return counts, nil
}

// lifeCycleReply is what the API gives. It has no published schema.
type lifeCycleReply struct {
	Data []struct {
		Name     string
		Versions []lifeCycleVersion
	}
}

type lifeCycleVersion struct {
	Name   string // such as "4.17" or "4.6 EUS"
	Type   string // its phase on the day of the reply
	Phases []struct {
		Name string
		// The phase's end is under one key or the other. It may be words, such as "4.15 GA + 3 months".
		Date    string
		EndDate string `json:"end_date"`
	}
}

var (
	openShiftProduct = regexp.MustCompile(`(?i)^(red hat )?openshift container platform( \d+)?$`)
	leadingStream    = regexp.MustCompile(`^\d+\.\d+`)
)

// parseLifeCycles returns at least one stream. A reply is dated by the newest
// stream that is out, and then by how many dates it has, for those only grow.
func parseLifeCycles(text []byte) (cycles []fact.LifeCycle, err error) {
	var reply lifeCycleReply
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, fmt.Errorf("the life cycles are cut off, or of an unknown shape: %w", err)
	}
	var edition fact.Edition
	for _, product := range reply.Data {
		for _, version := range product.Versions {
			stream := leadingStream.FindString(version.Name)
			if stream == "" || !openShiftProduct.MatchString(product.Name) {
				continue
			}
			i := slices.IndexFunc(cycles, func(c fact.LifeCycle) bool { return c.Stream == stream })
			if i < 0 {
				i, cycles = len(cycles), append(cycles, fact.LifeCycle{Stream: stream, IsOver: true})
			}
			version.addTo(&cycles[i], &edition)
		}
	}
	if edition.Size == 0 {
		return nil, errors.New("it has no dates of OpenShift Container Platform's life cycle")
	}
	for i := range cycles {
		cycles[i].Edition = edition
	}
	return cycles, nil
}

func (v lifeCycleVersion) addTo(cycle *fact.LifeCycle, edition *fact.Edition) {
	cycle.IsOver = cycle.IsOver && strings.EqualFold(v.Type, "End of life")
	for _, phase := range v.Phases {
		day, _, _ := strings.Cut(cmp.Or(phase.EndDate, phase.Date), "T")
		end, err := time.Parse(time.DateOnly, day)
		if err != nil {
			continue
		}
		edition.Size++
		switch name := strings.ToLower(phase.Name); {
		case name == "general availability":
			edition.Date = later(edition.Date, fact.Believable(end))
		case strings.HasPrefix(name, "maintenance support"):
			cycle.Ends = later(cycle.Ends, end)
		case strings.HasPrefix(name, "extended update support"):
			cycle.ExtendedEnds = later(cycle.ExtendedEnds, end)
		}
	}
}
