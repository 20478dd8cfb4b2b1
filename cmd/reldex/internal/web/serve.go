// Package web serves an index over HTTP: pages for people, a JSON API for
// programs, and the routes of OpenShift's release controller for the scripts
// that were written for it.
//
// It only reads. Each request is answered from one generation of the index,
// the newest when its turn came, and each reply is made whole in memory before
// it is sent, so a slow client holds neither a turn nor a generation.
// A page is a form, and perhaps a picture, around a document of package report.
// It works without its script, and needs nothing that the binary does not embed.
//
// routes.go lists what is served, and assets/openapi.yaml describes it.
// docs/serve.md is the manual.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/reldex/reldex/query/render"
)

// Options are the settings of [Serve].
type Options struct {
	Index  string // the index's directory
	Listen string // HOST:PORT; 127.0.0.1:8080 if it is empty
	// CertFile and KeyFile, both in PEM, turn TLS on.
	CertFile, KeyFile string
	Links             render.Links
	// Clusters are the files and directories whose clusters /fleet shows. They are read for each request.
	Clusters []string
	// Ready, if set, is called once with the server's URL when it is listening.
	Ready func(url string)
	// Log, if set, is told of reloads and of faults that are the server's own.
	Log *slog.Logger
}

// Serve answers requests until ctx ends. It then lets those under way finish,
// and returns nil.
func Serve(ctx context.Context, o Options) error {
	secure, err := o.tlsConfig()
	if err != nil {
		return err
	}
	s, err := newServer(o)
	if err != nil {
		return err
	}
	defer s.live.close()

	listener, err := net.Listen("tcp", cmp.Or(o.Listen, "127.0.0.1:8080"))
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.run(ctx, listener, secure, o.Ready)
}

func (o Options) tlsConfig() (*tls.Config, error) {
	switch {
	case o.CertFile == "" && o.KeyFile == "":
		return nil, nil
	case o.CertFile == "" || o.KeyFile == "":
		return nil, errors.New("TLS needs both a certificate and its key")
	}
	pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("TLS certificate %s: %w", o.CertFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

func (s *server) run(ctx context.Context, listener net.Listener, secure *tls.Config, ready func(url string)) error {
	handler, err := s.handler()
	if err != nil {
		return err
	}
	h := &http.Server{
		Handler:        handler,
		TLSConfig:      secure,
		ErrorLog:       slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   2 * s.deadline,
		IdleTimeout:    2 * time.Minute,
	}
	defer h.Close()

	scheme, failed := "http", make(chan error, 1)
	if secure == nil {
		go func() { failed <- h.Serve(listener) }()
	} else {
		scheme = "https"
		go func() { failed <- h.ServeTLS(listener, "", "") }()
	}
	if ready != nil {
		ready(scheme + "://" + listener.Addr().String())
	}

	// Requests look for a new generation themselves. This lets an idle server
	// give up the old one too, so that writers can remove its files.
	idle := time.NewTicker(time.Second)
	defer idle.Stop()
	for {
		select {
		case <-idle.C:
			s.live.refresh()
		case err := <-failed:
			return err
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.deadline)
			defer cancel()
			if err := h.Shutdown(grace); err != nil {
				s.log.Warn("cut off the requests that outlasted the shutdown", "error", err)
			}
			return nil
		}
	}
}
