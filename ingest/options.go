package ingest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/ingest/internal/registry"
)

// ErrOptions is wrapped by the error for options that are invalid or contradict each other.
var ErrOptions = errors.New("invalid options")

// Options say where releases and history come from. The zero value works.
type Options struct {
	// Offline forbids all use of the network.
	Offline bool

	// GitDir holds clones, as GitDir/HOST/ORG/REPO. They are read before any server.
	GitDir      string
	GitRewrites []Rewrite
	// NoModules leaves out the Go modules of the pinned commits.
	NoModules bool

	// Dir is what file://REPOSITORY:TAG refers to, as with oc's --dir.
	Dir string
	// Stdin is the source "-".
	Stdin io.Reader
	// Arch chooses an image from a manifest list, and is the architecture of a
	// release whose source states none. FilterByOS chooses one by a regular
	// expression on OS/ARCH[/VARIANT] instead.
	Arch       string
	FilterByOS string

	// RPMs also reads the list of packages from each release's operating system.
	RPMs bool
	// Contents, if set, also reads the Go programs and the RPMs in the component images of
	// the releases with these versions. For those releases it implies RPMs.
	Contents *release.Versions
	// For is the version of the release that a list of RPMs among the sources is
	// of. Without it, the file's name must hold the version.
	For string

	// Feeds are what [Backfill] keeps current besides releases.
	Feeds []Feed
	// Graphs are those that [Survey] found releases in, for [Backfill] to keep.
	Graphs []*update.Graph

	// RegistryConfig is the only file of credentials to read. Without it, oc's are.
	RegistryConfig string
	// CertificateAuthorities are PEM files to trust besides the system's.
	CertificateAuthorities []string
	// Insecure permits plain HTTP to registries, and unverified certificates.
	Insecure bool
	// MirrorFiles hold ImageDigestMirrorSets or ImageContentSourcePolicies.
	MirrorFiles []string

	// PerHost bounds the requests in flight to one host: 16 if it is zero.
	PerHost int
	// Timeout is how long a server may keep silent: 30 seconds if it is zero.
	Timeout time.Duration
	// RetryFor is how long a temporary failure is retried: two minutes if it is zero.
	RetryFor time.Duration

	// Progress, if set, is called ten times a second and at the end, from one goroutine.
	Progress func(Progress)
	// Warn, if set, is told of what is passed over or worked around by the calls
	// that return no [Report], such as [Survey].
	Warn func(warning string)
}

// Rewrite replaces a prefix of repositories' locations when they are fetched, as
// git's insteadOf does. The longest prefix wins. Answers keep the original.
type Rewrite struct {
	From string
	To   string // a URL, or a directory of clones
}

// network is the clients that some options describe.
type network struct {
	Options
	arch     string // Arch, as the index names it
	http     *httpclient.Client
	registry *registry.Client
}

func newNetwork(o Options, onBytes func(int64)) (n *network, err error) {
	arch, isArch := release.ParseArch(o.Arch)
	o.For = strings.ToLower(strings.TrimSpace(o.For[strings.LastIndexByte(o.For, ':')+1:]))
	_, _, isVersion := release.ParseTag(o.For)
	n = &network{Options: o, arch: arch}
	switch {
	case o.For != "" && !isVersion:
		return nil, fmt.Errorf("%w: the release of a list of RPMs needs its whole version, such as 4.17.3, not %q", ErrOptions, o.For)
	case o.Arch != "" && !isArch:
		return nil, badArch(o.Arch)
	case o.Arch != "" && o.FilterByOS != "":
		return nil, fmt.Errorf("%w: choose by architecture or by a filter, not both", ErrOptions)
	case o.PerHost < 0 || o.Timeout < 0 || o.RetryFor < 0:
		return nil, fmt.Errorf("%w: a limit is negative", ErrOptions)
	}
	n.http, err = httpclient.New(httpclient.Options{
		CAFiles: o.CertificateAuthorities, Insecure: o.Insecure, PerHost: o.PerHost, Offline: o.Offline,
		Stall: o.Timeout, Deadline: o.RetryFor, OnBytes: onBytes,
	})
	if err != nil {
		return nil, err
	}
	n.registry, err = registry.New(registry.Options{
		HTTP: n.http, AuthFile: o.RegistryConfig, Insecure: o.Insecure, MirrorFiles: o.MirrorFiles, Platform: n.platform(), Warn: o.Warn,
	})
	return n, err
}

func badArch(name string) error {
	return fmt.Errorf("%w: architecture %q is none of amd64, arm64, s390x, ppc64le and multi", ErrOptions, name)
}

func (n *network) platform() string {
	if n.arch == "" || n.arch == "multi" {
		return n.FilterByOS
	}
	return "linux/" + n.arch
}
