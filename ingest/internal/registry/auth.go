package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/reldex/reldex/ingest/internal/payload"
)

// keychain is the merged content of credential files. The library's own reads
// one file only, and ignores namespaces.
type keychain struct {
	logins []login  // in the order of their files
	places []string // the files that were looked for, and what was wrong with them
}

// login is one entry of a credential file.
type login struct {
	file, key string
	scope     string // HOST[/NAMESPACE]
	config    authn.AuthConfig
	helper    string // if set, docker-credential-HELPER has the secret
}

// defaultKeychain reads the files that oc does when none is named. One that is
// broken must not block anonymous pulls, so it is only reported with a refusal.
func defaultKeychain() *keychain {
	k := &keychain{}
	for _, path := range defaultAuthFiles() {
		if err := k.load(path); errors.Is(err, fs.ErrNotExist) {
			k.places = append(k.places, path+" (absent)")
		} else if err != nil {
			k.places = append(k.places, err.Error())
		}
	}
	return k
}

func defaultAuthFiles() (paths []string) {
	if path := os.Getenv("REGISTRY_AUTH_FILE"); path != "" {
		return []string{path}
	}
	var config, docker string
	if home, err := os.UserHomeDir(); err == nil {
		config, docker = filepath.Join(home, ".config"), filepath.Join(home, ".docker")
	}
	for _, dir := range []string{os.Getenv("XDG_RUNTIME_DIR"), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), config)} {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, "containers", "auth.json"))
		}
	}
	if dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), docker); dir != "" {
		paths = append(paths, filepath.Join(dir, "config.json"))
	}
	return paths
}

func (k *keychain) load(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	logins, err := parseLogins(path, text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	k.logins, k.places = append(k.logins, logins...), append(k.places, path)
	return nil
}

// readText reads a file as a user may have saved it, on any system.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := payload.Text(file)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return text, err
}

// parseLogins reads a pull secret, an auth.json or a config.json. It passes on
// no error of the decoder, which might quote a secret.
func parseLogins(file string, text []byte) ([]login, error) {
	var doc struct {
		Auths       map[string]json.RawMessage
		CredHelpers map[string]string
		CredsStore  string
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not valid JSON, at line %d", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")))
		}
		return nil, errors.New(`not of the form {"auths": {"HOST": {"auth": "…"}}}`)
	}
	var logins []login
	for _, key := range slices.Sorted(maps.Keys(doc.CredHelpers)) {
		if helper := doc.CredHelpers[key]; helper != "" {
			logins = append(logins, login{file: file, key: key, scope: scopeOf(key), helper: helper})
		}
	}
	// Backward order puts quay.io before https://quay.io, its older spelling.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(doc.Auths))) {
		l := login{file: file, key: key, scope: scopeOf(key)}
		if json.Unmarshal(doc.Auths[key], &l.config) != nil {
			return nil, fmt.Errorf(`the entry %q does not hold USER:PASSWORD in base64 under "auth"`, key)
		}
		if l.config == (authn.AuthConfig{}) {
			l.helper = doc.CredsStore
			if l.helper == "" {
				continue
			}
		}
		logins = append(logins, l)
	}
	return logins, nil
}

// scopeOf returns the registry or namespace that a key stands for.
func scopeOf(key string) string {
	_, bare, isURL := strings.Cut(key, "://")
	if !isURL {
		bare = key
	}
	host, namespace, _ := strings.Cut(strings.TrimRight(bare, "/"), "/")
	host = strings.ToLower(host)
	if host == "docker.io" {
		host = "index.docker.io"
	}
	isAPIPath := isURL && slices.Contains([]string{"v1", "v2"}, namespace) // https://quay.io/v2/
	if namespace == "" || isAPIPath {
		return host
	}
	return host + "/" + namespace
}

// within reports whether a repository is scope, or lies below it.
func within(repository, scope string) bool { return strings.HasPrefix(repository+"/", scope+"/") }

// find returns the login with the longest scope that covers a repository; of
// equals, the first. It returns nil if there is none.
func (k *keychain) find(repository string) (best *login) {
	repository = scopeOf(repository)
	for i, l := range k.logins {
		longer := best == nil || len(l.scope) > len(best.scope)
		if longer && within(repository, l.scope) {
			best = &k.logins[i]
		}
	}
	return best
}

// describe says which login a repository gets, and shows nothing of it.
func (k *keychain) describe(repository string) string {
	if l := k.find(repository); l != nil {
		return fmt.Sprintf("tried the entry %q of %s", l.key, l.file)
	}
	return fmt.Sprintf("no credential matches %s; looked in %s", repository, cmp.Or(strings.Join(k.places, ", "), "no file"))
}

// lazyKeychain is an [authn.ContextKeychain] that reads no file until it is asked.
type lazyKeychain func() *keychain

func (keys lazyKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	return keys.ResolveContext(context.Background(), target)
}

func (keys lazyKeychain) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	switch l := keys().find(target.String()); {
	case l == nil:
		return authn.Anonymous, nil
	case l.helper != "":
		return l.askHelper(ctx)
	default:
		return authn.FromConfig(l.config), nil
	}
}
