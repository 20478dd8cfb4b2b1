package sample

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reldex/reldex/testdata/rig"
)

// WriteShipping is [Write], but the commits have Go modules, and published/ has
// what publishers say of the releases. Its commits have other hashes than Write's.
//
// CVE-2025-2222 is in a package of example.com/net that the storage driver and the
// network operator vendor, and the console does not. Only the driver updates it, in 4.2.
func WriteShipping(dir string) *Sample {
	s := write(dir, func(repo *rig.Repo, updated bool) {
		name, version, packages := filepath.Base(repo.Dir), "v1.4.0", "example.com/net/html\nexample.com/net/http2\n"
		if updated {
			version = "v1.6.0"
		}
		if name == "web-console" {
			packages = "example.com/net/http2\n"
		}
		repo.SetFiles(map[string]string{
			"go.mod":             fmt.Sprintf("module github.com/example/%s\n\ngo 1.22\n\nrequire example.com/net %s\n", name, version),
			"vendor/modules.txt": fmt.Sprintf("# example.com/net %s\n## explicit; go 1.22\n%s", version, packages),
		})
	})
	s.publish("GO-2025-2222.json", advisory)
	return s
}

func (s *Sample) publish(name, content string) {
	path := filepath.Join(filepath.Dir(s.GitDir), "published", name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		panic(err)
	}
}

const advisory = `{
  "schema_version": "1.3.1",
  "id": "GO-2025-2222",
  "modified": "2025-02-01T00:00:00Z",
  "aliases": ["CVE-2025-2222"],
  "summary": "Endless loop on nested tables in example.com/net/html",
  "affected": [{
    "package": {"name": "example.com/net", "ecosystem": "Go"},
    "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.5.0"}]}],
    "ecosystem_specific": {"imports": [{"path": "example.com/net/html"}]}
  }]
}
`
