package payload

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

const (
	referencesFile = "image-references"
	metadataFile   = "release-metadata"
	testsFile      = "0000_50_tests_test-reporting.yaml"
)

// manifests gathers the files of release-manifests/, in any order. It holds the
// content of only one at a time.
type manifests struct {
	parts
	sums       map[string]uint64            // by file name
	gates      map[string][]release.GateSet // by file name
	tests      []release.GateTests
	adminGates []release.AdminGate

	saved     bool // by a user, and so perhaps cut off or in another encoding
	size      int64
	gateCount int
	content   bytes.Buffer
}

func newManifests(saved bool) *manifests {
	return &manifests{saved: saved, sums: map[string]uint64{}, gates: map[string][]release.GateSet{}}
}

// add reads a file of the given size. It replaces an earlier one of that name.
func (m *manifests) add(name string, size int64, r io.Reader) error {
	if err := checkName("file name", name); err != nil {
		return err
	}
	if size > maxFileSize {
		return errTooLarge(name, maxFileSize)
	}
	m.size += size
	if m.size > maxLayerSize {
		return errTooLarge("the payload", maxLayerSize)
	}
	m.content.Reset()
	m.content.Grow(int(size) + bytes.MinRead)
	_, err := m.content.ReadFrom(limit(r, "it", maxFileSize))
	if err == nil {
		err = m.parse(name, m.content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m *manifests) parse(name string, content []byte) error {
	switch name {
	case referencesFile:
		m.References = &imageStream{}
		return m.decode(content, m.References)
	case metadataFile:
		m.Metadata = &metadata{}
		return m.decode(content, m.Metadata)
	}

	sum := sha256.Sum256(content)
	m.sums[name] = binary.BigEndian.Uint64(sum[:])
	switch {
	case release.IsAdminGatesFile(name):
		var configMap adminGatesMap
		err := m.decode(content, &configMap)
		m.adminGates = configMap.gates()
		return err
	case name == testsFile:
		var report testReport
		err := m.decode(content, &report)
		m.tests = report.counts()
		return err
	case strings.Contains(name, "featureGate-") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)):
		var gate featureGate
		if err := m.decode(content, &gate); err != nil {
			return err
		}
		m.gates[name] = gate.sets()
		for _, set := range m.gates[name] {
			m.gateCount += 1 + len(set.Enabled) + len(set.Disabled)
		}
		if m.gateCount > maxGates {
			return errTooMany("feature gates", maxGates)
		}
	}
	return nil
}

func (m *manifests) decode(content []byte, v any) (err error) {
	if !m.saved {
		return decode(content, v)
	}
	if content, err = Text(bytes.NewReader(content)); err != nil {
		return err
	}
	if err := decode(content, v); err != nil {
		return err
	}
	stream, ok := v.(*imageStream)
	if !ok {
		return nil
	}
	if err := checkSingle(content); err != nil || isJSON(content) {
		return err
	}
	return stream.checkYAMLEnd()
}

func (m *manifests) release(form release.Form) (*index.Release, error) {
	r, err := m.parts.release(form, "")
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(m.sums)) {
		r.Files = append(r.Files, release.File{Name: name, Sum: m.sums[name]})
		r.Gates = append(r.Gates, m.gates[name]...)
	}
	r.Gates = latestSets(r.Gates)
	r.GateTests, r.AdminGates = m.tests, m.adminGates
	return r, nil
}
