package payload

import (
	"fmt"
	"io"
)

// The limits on a payload. A real layer is 1 MB packed and 9 MB unpacked, and
// has 650 files and 190 tags.
const (
	maxLayerSize = 256 << 20 // a layer, packed or unpacked, or a directory's files together
	maxFileSize  = 32 << 20  // one file of a payload, or an image's configuration
	maxFiles     = 20_000    // the entries of a layer or a directory
	maxTags      = 5_000     // the images of a release
	maxTextSize  = 64 << 20  // a file given to Text
	maxValues    = 400_000   // the values and lines of one JSON or YAML document
	maxGates     = 100_000   // the gates of all FeatureGate manifests together
	maxNameSize  = 255       // a version, an architecture or an image's name
)

func errTooLarge(what string, limit int64) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", what, limit>>20)
}

func errTooMany(what string, limit int) error {
	return fmt.Errorf("more %s than the limit of %d", what, limit)
}

// limited is an [io.LimitedReader] that fails past its limit, where that one
// would pass off a part as the whole.
type limited struct {
	r           io.Reader
	what        string
	read, limit int64
}

func limit(r io.Reader, what string, size int64) io.Reader {
	return &limited{r: r, what: what, limit: size}
}

func (l *limited) Read(p []byte) (n int, err error) {
	if l.read <= l.limit {
		n, err = l.r.Read(p)
		l.read += int64(n)
	}
	if l.read > l.limit {
		return 0, errTooLarge(l.what, l.limit)
	}
	return n, err
}
