package httpclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ErrTemporary matches, under [errors.Is], the failures that [Client.Retry]
// tries again.
var ErrTemporary = errors.New("temporary failure")

var errStalled = errors.New("the server stopped responding")

// Failure is an exchange with a host that did not complete. Its text is short,
// is the same for the same trouble, and holds no URL and no credential.
type Failure struct {
	Host      string
	Reason    string
	Temporary bool
	Err       error // the cause, if there is more to it than Reason
}

func (f *Failure) Error() string { return f.Host + ": " + f.Reason }

func (f *Failure) Unwrap() error { return f.Err }

// Is makes a temporary failure match [ErrTemporary].
func (f *Failure) Is(target error) bool { return f.Temporary && target == ErrTemporary }

// CutShort returns the failure for a reply that ended in good order, but before
// its content did.
func CutShort(host string) error {
	return &Failure{Host: host, Reason: "the reply was cut short", Temporary: true}
}

// Status names an HTTP status in its standard words, never in the server's.
func Status(code int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
}

// busy reports whether a status asks the client to come back later.
func busy(code int) bool {
	switch code {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	}
	return code >= http.StatusInternalServerError
}

// tunnelError is the status with which a proxy declined to connect.
type tunnelError int

func (e tunnelError) Error() string { return "the proxy answered " + Status(int(e)) }

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, reply *http.Response) error {
	if reply.StatusCode != http.StatusOK {
		return tunnelError(reply.StatusCode)
	}
	return nil
}

// classify explains an error from the network. Connections break in too many
// ways to list, so whatever is not known to last is taken to be temporary.
func classify(host string, err error) *Failure {
	f := &Failure{Host: host, Err: err}
	tunnel, isTunnel := errors.AsType[tunnelError](err)
	cert, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case isTunnel:
		f.Reason, f.Temporary = tunnel.Error(), busy(int(tunnel))
	case isCert:
		f.Reason = "untrusted certificate: " + strings.TrimPrefix(cert.Err.Error(), "x509: ")
	case errors.As(err, new(tls.RecordHeaderError)):
		f.Reason, f.Err = "the server does not speak HTTPS", http.ErrSchemeMismatch
	case f.unreachable():
		f.Reason, f.Temporary = explainDial(op)
	case strings.Contains(err.Error(), "tls: "): // alerts and failed negotiations have no types
		f.Reason = err.Error()
	case errors.Is(err, errStalled), isOp && op.Timeout():
		f.Reason, f.Temporary = errStalled.Error(), true
	default:
		f.Reason, f.Temporary = "the connection was dropped", true
	}
	return f
}

func explainDial(op *net.OpError) (reason string, temporary bool) {
	if dns, ok := errors.AsType[*net.DNSError](op); ok {
		reason, temporary = "no such host", !dns.IsNotFound
		if temporary {
			reason = "the name lookup failed"
		}
	} else if op.Timeout() {
		reason, temporary = "the connection timed out", true
	} else {
		cause := error(op)
		for errors.Unwrap(cause) != nil {
			cause = errors.Unwrap(cause)
		}
		reason = cause.Error()
	}
	if op.Op == "proxyconnect" {
		reason = "proxy: " + reason
	}
	return reason, temporary
}

// unreachable reports whether a failure came before there was a connection.
func (f *Failure) unreachable() bool {
	op, ok := errors.AsType[*net.OpError](f.Err)
	return ok && slices.Contains([]string{"dial", "proxyconnect"}, op.Op)
}
