package update

import (
	"strings"
	"time"
)

// Cluster is what a saved file says of one cluster. Nothing of it is stored in an index.
type Cluster struct {
	// Version and Digest name the release. Either may be empty, but not both, unless there is a Problem.
	//
	// A cluster in the middle of an update cannot be said to have the fixes of the
	// release that it is moving to, so its release is the last that it completed.
	// Only a cluster that never completed one is taken to run the one it desires.
	Version, Digest string
	// Target is the version that the cluster has begun to install or to update
	// to, and has not completed. It is empty for a cluster at rest.
	Target string
	// Channel is the update channel, if the file states one. It is free text, though mostly like stable-4.17.
	Channel string
	// Platform is as the cluster's Infrastructure object names it, such as AWS, if that is known.
	Platform string
	// Offer is what a ClusterVersion says of the updates that the cluster can take. It may be nil.
	Offer *Offer
	// History has the installation and the updates, oldest first. Only a ClusterVersion tells it.
	History []Step

	ID    string // the ClusterVersion's clusterID, if that is known
	Label string // what people call the cluster
	// IsListed is set if a list of clusters gave the label. If not, it is a file's name or the like.
	IsListed bool
	Source   string // the file, for messages
	// Changed is the latest time that its ClusterVersion tells of, and Revision that object's resourceVersion.
	Changed  time.Time
	Revision int64

	// Problem says why the file, or this entry of a list, could not be read.
	Problem string
	// OtherProduct is set for an entry of a hub's list that is no OpenShift cluster, as "EKS".
	OtherProduct string
}

// A Step is an entry of a cluster's history. With no version, it is a stretch that the history leaves out.
type Step struct {
	Version, Digest string
	IsComplete      bool
	// Either time may be unknown. An update that was given up has a time of completion too.
	Started, Completed time.Time
}

// Name returns a name of the release that package query accepts.
func (s Step) Name() string { return strings.Trim(s.Version+"@"+s.Digest, "@") }

// Name returns a name of the release that package query accepts.
func (c *Cluster) Name() string { return Step{Version: c.Version, Digest: c.Digest}.Name() }

// Note returns what a reader should know of an unfinished update, or "".
func (c *Cluster) Note() string {
	switch c.Target {
	case "":
		return ""
	case c.Version:
		return "The cluster has not finished installing " + c.Target + ", so parts of it may lack that release's fixes."
	}
	return "The cluster is in the middle of an update to " + c.Target + ". The last release that it completed is taken."
}
