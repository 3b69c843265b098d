package remote

import (
	"context"
	"errors"
	"net"
	"net/http/httptrace"
	"strings"
	"sync"
)

var errResend = errors.New("the request may have arrived, so the transport was kept from sending it again")

// gate lets an attempt's request onto the wire once. net/http repeats a request
// by itself after a lost connection or a reset stream, with no way to turn that
// off for one that has no body, and a user's transport may retry or follow
// redirects. All of them report to the request's trace before they write.
type gate struct {
	cancel context.CancelCauseFunc

	mu sync.Mutex
	// asked says that the transport reports its connections, and conn is its latest.
	asked bool
	conn  net.Conn
	// unanswered is set between writing any request and hearing back.
	unanswered bool
	// spent is set once the step's own request has been written, and shut once a
	// repeat has been stopped.
	spent, shut bool
}

func (g *gate) trace(onHeader func(string, []string)) *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn: func(string) { g.connecting(nil) },
		GotConn: func(info httptrace.GotConnInfo) { g.connecting(info.Conn) },
		WroteHeaderField: func(name string, values []string) {
			onHeader(name, values)
			g.writing(name)
		},
		GotFirstResponseByte: g.answered,
	}
}

// connecting stops net/http's own repeats. Cancelling is enough for HTTP/2, and
// spares the other calls on its connection.
func (g *gate) connecting(conn net.Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.asked = true
	if conn != nil {
		g.conn = conn
	}
	if g.unanswered {
		g.shut = true
		g.cancel(errResend)
	}
}

// writing stops a repeat whose headers are not yet complete. The saga's header
// tells the step's request from one that the transport makes for a token.
func (g *gate) writing(name string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	own := strings.EqualFold(name, headerSagaID)
	if g.shut = g.shut || own && g.spent; g.shut {
		g.cancel(errResend)
		if g.conn != nil {
			_ = g.conn.Close() // a write that has begun does not look at its context
		}
	}
	g.unanswered, g.spent = true, g.spent || own
}

func (g *gate) answered() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unanswered = false
}

// close reports whether provably nothing was sent, and if so keeps it that way.
// Silence proves that only of a transport which is known to report.
func (g *gate) close(reports bool) (unsent bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	unsent = g.conn == nil && (reports || g.asked)
	g.shut = g.shut || unsent
	return unsent
}
