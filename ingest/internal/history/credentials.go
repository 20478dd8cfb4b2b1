package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bgentry/go-netrc/netrc"
)

const tokenOrigin = "the token in $GITHUB_TOKEN"

// credential is a login for HTTP. The zero value is none.
type credential struct {
	user, secret string
	origin       string // where it was found, in words fit to be shown
}

// credentialFor chooses the login for a location: the one in the user's rewrite,
// else $GITHUB_TOKEN for https://github.com alone, else one from .netrc.
func (c *Client) credentialFor(loc location) (credential, error) {
	u := loc.url
	if loc.chosen && u.User != nil {
		secret, _ := u.User.Password()
		return credential{u.User.Username(), secret, "the login in the rewritten URL"}, nil
	}
	token := strings.TrimSpace(os.Getenv("GITHUB_TOKEN"))
	if token != "" && u.Scheme == "https" && strings.TrimSuffix(u.Host, ":443") == "github.com" {
		return credential{"x-access-token", token, tokenOrigin}, nil
	}
	if u.Scheme != "https" && !loc.chosen {
		return credential{}, nil // a payload cannot have a password sent in the clear
	}
	file, err := c.netrc()
	if file.logins == nil {
		return credential{}, err
	}
	for _, name := range []string{u.Host, u.Hostname()} {
		if m := file.logins.FindMachine(name); m != nil && !m.IsDefault() {
			return credential{m.Login, m.Password, fmt.Sprintf("the entry for %s in %s", m.Name, file.path)}, nil
		}
	}
	if m := file.logins.FindMachine(u.Hostname()); m != nil && loc.chosen {
		return credential{m.Login, m.Password, "the default entry in " + file.path}, nil
	}
	return credential{}, nil
}

type netrcFile struct {
	path   string
	logins *netrc.Netrc // nil if there is no file
}

// loadNetrc reads $NETRC, else .netrc or Windows's _netrc in the home directory.
func loadNetrc() (netrcFile, error) {
	var paths []string
	if path := os.Getenv("NETRC"); path != "" {
		paths = []string{path}
	} else if home, err := os.UserHomeDir(); err == nil {
		paths = []string{filepath.Join(home, ".netrc"), filepath.Join(home, "_netrc")}
	}
	for _, path := range paths {
		logins, err := netrc.ParseFile(path)
		if syntax, ok := errors.AsType[*netrc.Error](err); ok { // its text may quote a password
			return netrcFile{}, fmt.Errorf("%s is malformed near line %d", path, syntax.LineNum)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return netrcFile{path, logins}, err
		}
	}
	return netrcFile{}, nil
}
