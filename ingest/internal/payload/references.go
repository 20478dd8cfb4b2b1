package payload

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
)

const (
	streamKind    = "ImageStream"
	streamVersion = "image.openshift.io/v1"
)

// imageStream is the file image-references. It and the types below it encode
// as oc does: the same keys, in the same order, omitted when oc omits them.
type imageStream struct {
	Kind       string     `json:"kind"`
	APIVersion string     `json:"apiVersion"`
	Metadata   objectMeta `json:"metadata"`
	Spec       struct {
		LookupPolicy *lookupPolicy `json:"lookupPolicy"`
		Repository   string        `json:"dockerImageRepository,omitempty"`
		Tags         []tag         `json:"tags,omitempty"`
	} `json:"spec"`
	Status *streamStatus `json:"status"`
}

type objectMeta struct {
	Name            string            `json:"name,omitempty"`
	GenerateName    string            `json:"generateName,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	SelfLink        string            `json:"selfLink,omitempty"`
	UID             string            `json:"uid,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Generation      int64             `json:"generation,omitempty"`
	Created         *time.Time        `json:"creationTimestamp"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

type lookupPolicy struct {
	Local bool `json:"local"`
}

type streamStatus struct {
	Repository       string `json:"dockerImageRepository"`
	PublicRepository string `json:"publicDockerImageRepository,omitempty"`
}

type tag struct {
	Name        string            `json:"name"`
	Annotations map[string]string `json:"annotations"`
	From        *struct {
		Kind       string `json:"kind,omitempty"`
		Namespace  string `json:"namespace,omitempty"`
		Name       string `json:"name,omitempty"`
		APIVersion string `json:"apiVersion,omitempty"`
	} `json:"from,omitempty"`
	Reference    bool   `json:"reference,omitempty"`
	Generation   *int64 `json:"generation"`
	ImportPolicy struct {
		Insecure   bool   `json:"insecure,omitempty"`
		Scheduled  bool   `json:"scheduled,omitempty"`
		ImportMode string `json:"importMode,omitempty"`
	} `json:"importPolicy"`
	ReferencePolicy struct {
		Type string `json:"type"`
	} `json:"referencePolicy"`
}

// checkYAMLEnd fails for an image stream whose YAML was cut off and yet parses.
// A program that writes the lookup policy before the tags writes a status after them.
func (s *imageStream) checkYAMLEnd() error {
	expectsStatus := s.Spec.LookupPolicy != nil || len(s.Spec.Tags) == 0
	if expectsStatus && s.Status == nil {
		return fmt.Errorf("%w: its YAML stops before the status", errCutOff)
	}
	return nil
}

// addTo gives r the stream's name, time and images.
func (s imageStream) addTo(r *index.Release) (err error) {
	if s.Kind != streamKind || s.APIVersion != streamVersion {
		return fmt.Errorf("%w: it is no %s of %s", ErrNotRelease, streamKind, streamVersion)
	}
	if len(s.Spec.Tags) > maxTags {
		return errTooMany("images", maxTags)
	}
	r.Images = make([]index.Image, len(s.Spec.Tags))
	for i := range s.Spec.Tags {
		if r.Images[i], err = s.Spec.Tags[i].image(); err != nil {
			return fmt.Errorf("tag %d: %w", i+1, err)
		}
	}

	r.Version = strings.TrimSpace(s.Metadata.Name)
	r.PromotedFrom = s.Metadata.Annotations["release.openshift.io/from-release"]
	stateArch(r, s.Metadata.Annotations[architectureKey])
	if created := s.Metadata.Created; created != nil && !created.IsZero() {
		r.Created = created.UTC().Truncate(time.Second)
		s.Metadata.Created = &r.Created
	} else {
		s.Metadata.Created = nil
	}

	s.Spec.Tags = nil
	if s.Spec.LookupPolicy == nil {
		s.Spec.LookupPolicy = &lookupPolicy{}
	}
	if s.Status == nil {
		s.Status = &streamStatus{}
	}
	r.References, err = json.Marshal(s)
	return err
}

func (t *tag) image() (im index.Image, err error) {
	if t.Name == "" {
		return im, errors.New("it has no name; is the file cut off?")
	}
	if err := checkName("name", t.Name); err != nil {
		return im, err
	}
	im = index.Image{
		Name:         t.Name,
		Source:       t.Annotations["io.openshift.build.source-location"],
		Commit:       t.Annotations["io.openshift.build.commit.id"],
		Versions:     t.Annotations["io.openshift.build.versions"],
		DisplayNames: t.Annotations["io.openshift.build.version-display-names"],
	}
	if t.From != nil && t.From.Kind == "DockerImage" {
		im.PullSpec = t.From.Name
	}
	im.Tag, err = json.Marshal(t)
	return im, err
}
