//go:build unix

package main

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// downloaded returns the bytes that a server sends, headers and all, to some work
// that reaches it through a relay. The work must have closed its connections when it returns.
//
// The corpus's server keeps a count too, but that has the bodies that HEAD requests leave out.
func downloaded(host string, work func(relay string)) int64 {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var total atomic.Int64
	var relays sync.WaitGroup
	relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return // it has been closed
			}
			relays.Go(func() { total.Add(relay(client, host)) })
		}
	})
	work(listener.Addr().String())
	check(listener.Close())
	relays.Wait()
	return total.Load()
}

// relay joins a client to a server until either leaves, and returns what the server sent.
func relay(client net.Conn, host string) int64 {
	defer client.Close()
	server := must(net.Dial("tcp", host))
	go func() {
		_, _ = io.Copy(server, client) // an error is how a connection may end
		server.Close()
	}()
	sent, _ := io.Copy(client, server)
	return sent
}
