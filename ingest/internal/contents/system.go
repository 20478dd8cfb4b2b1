package contents

import (
	"errors"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index/fact"
)

const (
	metadataLabel = "io.openshift.metalayer"
	// componentsAnnotation lists the packages whose files rpm-ostree put in a layer.
	componentsAnnotation = "ostree.components"
	unpackagedContent    = "rpmostree-unpackaged-content"
)

// hasMetadata reports whether an image's last layer lists its packages.
func hasMetadata(config *v1.ConfigFile) bool { return config.Config.Labels[metadataLabel] == "true" }

// SystemRPMs returns the packages of an operating system's image: from its metadata layer if
// it has one, and else from its RPM database. It asks for layers one at a time, the likeliest
// first, until it has the list.
func SystemRPMs(config *v1.ConfigFile, layers []v1.Descriptor, read func(v1.Descriptor) (*fact.Layer, error)) ([]fact.RPM, error) {
	for _, described := range byLikelihood(layers) {
		layer, err := read(described)
		if err != nil {
			return nil, err
		}
		places := databasesIn(layer)
		if isLast := described.Digest == layers[len(layers)-1].Digest; isLast && hasMetadata(config) {
			places = slices.Insert(places, 0, metadataPath)
		}
		for _, name := range places {
			switch database := databaseAt(layer, name); {
			case database == nil:
			case database.RPMProblem != "":
				return nil, errors.New(database.RPMProblem)
			case len(database.RPMs) > 0:
				return database.Packages(), nil
			}
		}
	}
	return nil, errors.New("it has no RPM database")
}

// byLikelihood orders layers from the top down, as an upper layer's database hides a
// lower one's. The layers that hold only some packages' own files come last.
func byLikelihood(layers []v1.Descriptor) []v1.Descriptor {
	var likely, unlikely []v1.Descriptor
	for _, layer := range slices.Backward(layers) {
		components, annotated := layer.Annotations[componentsAnnotation]
		if annotated && !strings.Contains(components, unpackagedContent) {
			unlikely = append(unlikely, layer)
		} else {
			likely = append(likely, layer)
		}
	}
	return append(likely, unlikely...)
}
