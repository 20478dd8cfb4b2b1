package scanners

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
)

// A harborReply is what Harbor's …/artifacts/DIGEST/additions/vulnerabilities gives: reports by their media types.
type harborReply map[string]harborReport

func (h *harborReply) addTo(r *scan.Report) error {
	for _, mediaType := range slices.Sorted(maps.Keys(*h)) {
		report := (*h)[mediaType]
		if err := report.addTo(r); err != nil {
			return err
		}
	}
	return nil
}

type harborReport struct {
	Scanner  *struct{} `json:"scanner"`
	Artifact struct {
		Repository string `json:"repository"`
		Digest     string `json:"digest"`
	} `json:"artifact"`
	Vulnerabilities []struct {
		ID           string `json:"id"`
		Package      string `json:"package"`
		Version      string `json:"version"`
		FixedVersion string `json:"fix_version"`
		Severity     string `json:"severity"`
		// Digests has several if the artifact is a list of images.
		Digests []string `json:"artifact_digests"`
	} `json:"vulnerabilities"`
}

func (h *harborReport) addTo(r *scan.Report) error {
	if h.Scanner == nil && len(h.Vulnerabilities) == 0 {
		return errUnknownJSON
	}
	for _, v := range h.Vulnerabilities {
		digests := v.Digests
		if len(digests) == 0 {
			digests = []string{h.Artifact.Digest}
		}
		for _, digest := range digests {
			r.Add(scan.Row{
				ID: v.ID, Image: scan.ImageWithDigest(h.Artifact.Repository, digest), Severity: v.Severity,
				Package: v.Package, Version: v.Version, FixedVersion: v.FixedVersion,
			})
		}
	}
	return nil
}
