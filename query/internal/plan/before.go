package plan

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/route"
)

// LeavesStream reports whether an update goes to another minor version.
func LeavesStream(hop update.Edge) bool {
	return route.CompareStreams(release.StreamOf(hop.From), release.StreamOf(hop.To)) != 0
}

// gateKey captures the stream that a gate holds clusters in. It allows only what a ConfigMap's key may have, as the key goes into a command.
var gateKey = regexp.MustCompile(`^ack-(\d+\.\d+)-[-.\w]+$`)

// GatesToLeave keeps those of a version's admin gates that a cluster on it must acknowledge to leave its stream.
func GatesToLeave(version string, gates []release.AdminGate) []release.AdminGate {
	stream := release.StreamOf(version)
	return slices.DeleteFunc(slices.Clone(gates), func(gate release.AdminGate) bool {
		match := gateKey.FindStringSubmatch(gate.Key)
		return match == nil || match[1] != fmt.Sprintf("%d.%d", stream.Major, stream.Minor)
	})
}

// Acknowledgement returns the command that acknowledges one of [GatesToLeave].
func Acknowledgement(gate release.AdminGate) string {
	return `oc -n openshift-config patch cm admin-acks --patch '{"data":{"` + gate.Key + `":"true"}}' --type=merge`
}

// KnownIssues returns the known issues in the notes of a version and of the earlier ones of its stream,
// less those whose fixes it surely has. The position is the version's in the index, or -1.
// hasNotes is false if the index has the notes of none of those releases.
func KnownIssues(ix *index.Index, version string, position int) (open []fact.Note, hasNotes bool, err error) {
	const maxPatch = 1000 // far past any real one
	stream, engine := release.StreamOf(version), fix.New(ix, fix.TracksOf(ix, ""))
	for patch := range maxPatch {
		earlier := fmt.Sprintf("%d.%d.%d", stream.Major, stream.Minor, patch)
		if release.StreamOf(earlier) != stream || release.CompareVersions(earlier, version) > 0 {
			break
		}
		notes, err := ix.ReleaseNotes(earlier)
		if err != nil {
			return nil, false, err
		}
		if notes == nil {
			continue
		}
		hasNotes = true
		for _, note := range notes.Notes {
			isListed := slices.ContainsFunc(open, func(other fact.Note) bool { return other.Text == note.Text })
			if !note.Known || isListed {
				continue
			}
			if fixed, err := hasAllFixes(engine, note.Bugs, position); err != nil {
				return nil, false, err
			} else if !fixed {
				open = append(open, note)
			}
		}
	}
	return open, hasNotes, nil
}

func hasAllFixes(engine fix.Engine, bugs []string, position int) (bool, error) {
	if position < 0 {
		return false, nil
	}
	for _, bug := range bugs {
		f, err := engine.Issue(bug)
		if err != nil || f.Status(position) != fix.Present {
			return false, err
		}
	}
	return len(bugs) > 0, nil
}
