package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
)

// helperTimeout leaves a person the time to unlock a keyring.
const helperTimeout = time.Minute

// askHelper gets a login's secret from its docker credential helper.
func (l *login) askHelper(ctx context.Context) (authn.Authenticator, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	program := "docker-credential-" + l.helper
	cmd := exec.CommandContext(ctx, program, "get")
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(l.key), time.Second
	out, err := cmd.Output()
	if err != nil && bytes.Contains(out, []byte("credentials not found")) {
		return authn.Anonymous, nil
	}
	var answer struct{ Username, Secret string }
	if err == nil && json.Unmarshal(out, &answer) != nil {
		err = errors.New("its answer is not JSON")
	}
	if err != nil {
		return nil, fmt.Errorf("%s, which %s names for %q: %w", program, l.file, l.key, err)
	}
	if answer.Username == "<token>" {
		return authn.FromConfig(authn.AuthConfig{IdentityToken: answer.Secret}), nil
	}
	return authn.FromConfig(authn.AuthConfig{Username: answer.Username, Password: answer.Secret}), nil
}
