package recipes_test

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/oxbow/oxbow/docs/examples/recipes"
	"github.com/oxbow/oxbow/saga"
)

const day = 24 * time.Hour

// books says how much of each thing stands. What adds up to nothing is left out.
type books map[string]int

type entry struct {
	what   string
	amount int
}

// world is every service of the recipes. As a provider does, it answers each key once.
type world struct {
	mu      sync.Mutex
	books   books
	entries map[string]entry
	refused map[string]bool
	// refuses says how many more keys to refuse for each thing.
	refuses map[string]int
	// unreachable names a thing whose calls never arrive, and silent one whose replies are lost.
	unreachable, silent string
}

const always = 1 << 30

func newWorld(refuses map[string]int) *world {
	return &world{books: books{}, entries: map[string]entry{}, refused: map[string]bool{}, refuses: maps.Clone(refuses)}
}

func (w *world) do(key, what string, amount int) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, seen := w.entries[key]
	switch {
	case what == w.unreachable:
		return "", saga.NoEffect(errors.New("connection refused"))
	case seen || w.refused[key]:
	case w.refuses[what] > 0:
		w.refuses[what]--
		w.refused[key] = true
	default:
		w.entries[key] = entry{what, amount}
		w.add(what, amount)
	}
	switch {
	case what == w.silent:
		return "", errors.New("timed out")
	case w.refused[key]:
		return "", saga.Fail(errors.New(what + " is refused"))
	}
	return key, nil
}

func (w *world) undo(key string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.add(w.entries[key].what, -w.entries[key].amount)
	delete(w.entries, key)
	w.refused[key] = true
	return nil
}

func (w *world) add(what string, amount int) {
	if w.books[what] += amount; w.books[what] == 0 {
		delete(w.books, what)
	}
}

func (w *world) Reserve(_ context.Context, c saga.Call[recipes.Parcel]) (recipes.Reservation, error) {
	id, err := w.do(c.Key, "stock of "+c.Input.Seller, 1)
	return recipes.Reservation{ID: id, Parcel: c.Input}, err
}

func (w *world) Release(_ context.Context, u saga.Undo[recipes.Parcel, recipes.Reservation]) error {
	return w.undo(u.Output.ID)
}

func (w *world) AskSeller(_ context.Context, c saga.Call[recipes.Parcel]) (string, error) {
	return w.do(c.Key, "consent of "+c.Input.Seller, 0)
}

func (w *world) Charge(_ context.Context, key string, cents int) (string, error) {
	return w.do(key, "charged", cents)
}

func (w *world) BookPickup(_ context.Context, c saga.Call[recipes.Reservation]) (string, error) {
	return w.do(c.Key, "pickup at "+c.Input.Seller, 1)
}

func (w *world) CancelPickup(_ context.Context, u saga.Undo[recipes.Reservation, string]) error {
	return w.undo(u.Output)
}

func (w *world) Dispatch(_ context.Context, c saga.Call[recipes.Reservation]) (string, error) {
	return w.do(c.Key, "parcel from "+c.Input.Seller, 1)
}

func (w *world) RefundPart(_ context.Context, key, _ string, cents int) (string, error) {
	return w.do(key, "refunded", cents)
}

func (w *world) Restock(_ context.Context, c saga.Call[recipes.Reservation]) (string, error) {
	return c.Key, w.undo(c.Input.ID)
}

func (w *world) SetAside(_ context.Context, c saga.Call[recipes.Purchase]) (string, error) {
	return w.do(c.Key, "stock", 1)
}

func (w *world) PutBack(_ context.Context, u saga.Undo[recipes.Purchase, string]) error {
	return w.undo(u.Output)
}

func (w *world) ChargeCard(_ context.Context, c saga.Call[recipes.Purchase]) (string, error) {
	return w.do(c.Key, "card", c.Input.Cents)
}

func (w *world) DebitBank(_ context.Context, c saga.Call[recipes.Purchase]) (string, error) {
	return w.do(c.Key, "bank", c.Input.Cents)
}

func (w *world) SendReceipt(_ context.Context, key, payment string) (string, error) {
	w.mu.Lock()
	paid := w.entries[payment]
	w.mu.Unlock()
	return w.do(key, paid.what+" receipt", 1)
}

func (w *world) OpenReview(_ context.Context, c saga.Call[recipes.Claim]) (string, error) {
	return w.do(c.Key, "review", 1)
}

func (w *world) CloseReview(_ context.Context, u saga.Undo[recipes.Claim, string]) error {
	return w.undo(u.Output)
}

func (w *world) Nudge(_ context.Context, c saga.Call[recipes.Claim]) (string, error) {
	return w.do(c.Key, "nudge", 0)
}

func (w *world) Escalate(_ context.Context, c saga.Call[recipes.Claim]) (string, error) {
	return w.do(c.Key, "escalation", 0)
}

func (w *world) Repay(_ context.Context, c saga.Call[recipes.Claim]) (string, error) {
	return w.do(c.Key, "repaid", c.Input.Cents)
}

func (w *world) Earmark(_ context.Context, c saga.Call[recipes.Sale]) (string, error) {
	return w.do(c.Key, "earmarked", c.Input.Cents)
}

func (w *world) Unmark(_ context.Context, u saga.Undo[recipes.Sale, string]) error {
	return w.undo(u.Output)
}

func (w *world) PaySeller(_ context.Context, c saga.Call[recipes.Sale]) (string, error) {
	return w.do(c.Key, "paid", c.Input.Cents)
}

func (w *world) Collect(_ context.Context, c saga.Call[recipes.Subscription]) (string, error) {
	return w.do(c.Key, "collected", c.Input.Cents)
}

func (w *world) Extend(_ context.Context, c saga.Call[recipes.Subscription]) (string, error) {
	return w.do(c.Key, "months", 1)
}

func (w *world) Suspend(_ context.Context, key, _ string) error {
	_, err := w.do(key, "suspended", 1)
	return err
}

// pages is what every feed holds. A cursor is a page's number.
var pages = [][]recipes.Contact{{{Email: "ann"}, {Email: "bob"}}, {{Email: "cy"}}}

func (w *world) Fetch(_ context.Context, _ recipes.Feed, cursor string) (recipes.Page, error) {
	n, _ := strconv.Atoi(cursor)
	page := recipes.Page{Contacts: pages[n]}
	if n+1 < len(pages) {
		page.Next = strconv.Itoa(n + 1)
	}
	return page, nil
}

func (w *world) CreateAccount(_ context.Context, c saga.Call[recipes.Contact]) (string, error) {
	return w.do(c.Key, "account of "+c.Input.Email, 1)
}

func (w *world) DeleteAccount(_ context.Context, u saga.Undo[recipes.Contact, string]) error {
	return w.undo(u.Output)
}

func (w *world) Invite(_ context.Context, c saga.Call[recipes.Contact]) (string, error) {
	return w.do(c.Key, "invitation to "+c.Input.Email, 1)
}
