package recipes

import (
	"context"

	"github.com/oxbow/oxbow/saga"
)

// Feed names a list of contacts in another system.
type Feed struct {
	Name string `json:"name"`
}

// Page is one reply of that system. Next is empty on the last.
type Page struct {
	Contacts []Contact `json:"contacts"`
	Next     string    `json:"next"`
}

// Contact is one record.
type Contact struct {
	Email string `json:"email"`
}

// Directory is the other system's API, and our own accounts.
type Directory interface {
	Fetch(ctx context.Context, feed Feed, cursor string) (Page, error)
	CreateAccount(context.Context, saga.Call[Contact]) (string, error)
	DeleteAccount(context.Context, saga.Undo[Contact, string]) error
	Invite(context.Context, saga.Call[Contact]) (string, error)
}

// Import onboards every contact of a feed. Give the client both definitions.
func Import(d Directory) (all *saga.Definition[Feed], one *saga.Definition[Contact]) {
	one = saga.Define("onboard", 1, saga.Compensatable("account", d.CreateAccount, d.DeleteAccount), saga.Pivot("invite", d.Invite))
	var fetch *saga.Step[Feed, Page]
	fetch = saga.NoUndo("fetch", func(ctx context.Context, c saga.Call[Feed]) (Page, error) {
		last, _ := fetch.Previous(c)
		return d.Fetch(ctx, c.Input, last.Next)
	}).ReadOnly()
	more := func(c saga.Call[Feed]) bool { return fetch.Output(c).Next != "" }
	contacts := func(c saga.Call[Feed]) []Contact { return fetch.Output(c).Contacts }
	onboard := saga.NoUndo("onboard", saga.Child(one,
		func(c saga.Call[Contact]) Contact { return c.Input },
		func(child *saga.Run) string { return child.ID }))
	return saga.Define("import", 1,
		saga.Repeat("pages", 100, more, fetch, saga.ForEach("contacts", contacts, saga.Try("contact", onboard)))), one
}
