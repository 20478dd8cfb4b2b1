package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// agentTimeout leaves a person the time to confirm the use of a key.
const agentTimeout = time.Minute

// sshLogin is what one SSH handshake needs: the user's keys, and the host's.
type sshLogin struct {
	config  ssh.ClientConfig
	address string
	agent   net.Conn
	signers []ssh.Signer
	tried   []string // where the signers are from
}

// newSSHLogin gathers the agent's keys and the default key files that have no
// passphrase. Only a host in known_hosts is accepted; nobody is ever prompted.
func newSSHLogin(user, address string) (*sshLogin, error) {
	home, _ := os.UserHomeDir() // without one, only the system's files and the agent are found
	files := filepath.SplitList(os.Getenv("SSH_KNOWN_HOSTS"))
	if len(files) == 0 {
		files = []string{filepath.Join(home, ".ssh", "known_hosts"), "/etc/ssh/ssh_known_hosts"}
	}
	hosts, err := knownhosts.NewDB(slices.DeleteFunc(files, func(file string) bool { return !exists(file) })...)
	if err != nil {
		return nil, fmt.Errorf("SSH: %w", err)
	}
	l := &sshLogin{address: address}
	l.addAgent()
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if pem, err := os.ReadFile(filepath.Join(home, ".ssh", name)); err == nil {
			if signer, err := ssh.ParsePrivateKey(pem); err == nil {
				l.signers, l.tried = append(l.signers, signer), append(l.tried, "~/.ssh/"+name)
			}
		}
	}
	l.config = ssh.ClientConfig{
		User:              cmp.Or(user, os.Getenv("USER"), os.Getenv("USERNAME"), "git"),
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(l.signers...)},
		HostKeyCallback:   hosts.HostKeyCallback(),
		HostKeyAlgorithms: hosts.HostKeyAlgorithms(address),
	}
	return l, nil
}

func (l *sshLogin) addAgent() {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return
	}
	conn, err := net.DialTimeout("unix", socket, agentTimeout)
	if err != nil {
		return
	}
	l.agent = conn
	_ = conn.SetDeadline(time.Now().Add(agentTimeout)) // cannot fail on an open socket
	if signers, err := agent.NewClient(conn).Signers(); err == nil && len(signers) > 0 {
		l.signers, l.tried = append(l.signers, signers...), append(l.tried, "the agent's keys")
	}
}

func (l *sshLogin) close() {
	if l.agent != nil {
		l.agent.Close()
	}
}

// explain says why a handshake failed.
func (l *sshLogin) explain(err error) error {
	failure, broke := errors.AsType[*httpclient.Failure](err)
	switch {
	case broke:
		return failure
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return gitpack.ErrIncomplete // as when sshd sheds load
	case knownhosts.IsHostUnknown(err):
		return fmt.Errorf("%s is not in known_hosts: connect to it once with ssh", l.address)
	case knownhosts.IsHostKeyChanged(err):
		return fmt.Errorf("%s has another host key than known_hosts says", l.address)
	case !strings.Contains(err.Error(), "unable to authenticate"): // that error has no type
		return fmt.Errorf("%s: %s", l.address, tidy(err.Error()))
	case len(l.tried) == 0:
		return fmt.Errorf("%s wants a key, and there is none in an agent, nor one without a passphrase in ~/.ssh", l.address)
	}
	return fmt.Errorf("%s refused %s for the user %s", l.address, strings.Join(l.tried, " and "), tidy(l.config.User))
}
