package shop

import (
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/web/remote"
)

// What the provider takes and declines.
const (
	goodCard     = "4242424242424242"
	declinedCard = "4000000000000002"
	// An order for exactly this much is refused at capture.
	suspiciousCents = 66_600
)

// provider is a payment service on loopback, behind the guard.
type provider struct {
	*http.Server
	url string
}

type holdRequest struct {
	Ref   string `json:"ref"`
	Card  string `json:"card"`
	Cents int    `json:"cents"`
}

func startProvider(guard *participant.Guard, m *mischief, logger *slog.Logger) (*provider, error) {
	routes, guarded := http.NewServeMux(), remote.NewServer(guard, remote.ServerConfig{SharedScope: true, Logger: logger})
	guarded.Mount(routes, "/holds", answer(placeHold), voidHold)
	guarded.Mount(routes, "/captures", answer(captureHold), nil)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &provider{&http.Server{Handler: m.outages(routes), ReadHeaderTimeout: time.Minute}, "http://" + listener.Addr().String()}
	go func() { _ = p.Serve(listener) }() // it ends with Close
	return p, nil
}

// answer makes a JSON handler of fn.
func answer[In any](fn func(*http.Request, In) (Result, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		made, err := fn(r, in)
		if err == nil {
			err = json.NewEncoder(w).Encode(made)
		}
		remote.Error(r, err)
	}
}

func placeHold(r *http.Request, hold holdRequest) (Result, error) {
	return insert(r.Context(), remote.Tx(r), "card_declined",
		`INSERT INTO shop.holds (ref, cents) SELECT $1, $2 WHERE $3 RETURNING id`, hold.Ref, hold.Cents, hold.Card != declinedCard)
}

func voidHold(_ http.ResponseWriter, r *http.Request) {
	var hold Result
	err := json.Unmarshal(remote.ActionReply(r).Body, &hold)
	if err == nil {
		_, err = remote.Tx(r).Exec(r.Context(), `UPDATE shop.holds SET state = 'voided' WHERE id = $1 AND state = 'held'`, hold.ID)
	}
	remote.Error(r, err)
}

func captureHold(r *http.Request, hold Result) (Result, error) {
	return insert(r.Context(), remote.Tx(r), "capture_declined", `
		WITH captured AS (UPDATE shop.holds SET state = 'captured' WHERE id = $1 AND state = 'held' AND cents <> $2 RETURNING ref, cents)
		INSERT INTO shop.charges (ref, cents) TABLE captured RETURNING id`, hold.ID, suspiciousCents)
}
