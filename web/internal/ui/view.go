// Package ui holds what every page shares: the layout, small components, the
// spelling of numbers and times, and the embedded assets.
package ui

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
)

// User is who is looking.
type User struct {
	Name   string
	MayAct bool
}

// View is what components need to know about the request that they answer.
type View struct {
	// Prefix is escaped, and Path is below it.
	Prefix, Path string
	Query        url.Values
	Site         string
	Now          time.Time
	Nav          []NavItem
	// Alarm is a banner for every page, if there is cause for one.
	Alarm templ.Component
	// Done reports what the last form achieved.
	Done    *Notice
	Refused *Refusal
}

// NavItem is one section of the dashboard.
type NavItem struct {
	Label, Path string
	// Key opens the section when pressed after g.
	Key string
	// Count is how many things there need a person.
	Count int
}

// Notice is a sentence at the top of a page.
type Notice struct {
	Tone Tone
	// About names the saga and step, if there is one.
	About, Text string
}

// Refusal is a form that was turned down, with what had been typed into it.
type Refusal struct {
	// About names the saga and step, if there is one.
	About, Why string
	Typed      url.Values
	// Unconfirmed means that the form would be taken if the operator vouched for it.
	Unconfirmed bool
}

func (r *Refusal) headline() string {
	if r.About == "" {
		return "That was not done."
	}
	return "That was not done for " + r.About + "."
}

type (
	userKey struct{}
	viewKey struct{}
)

// WithUser records who is looking.
func WithUser(ctx context.Context, user User) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// UserOf returns who is looking.
func UserOf(ctx context.Context) User {
	user, _ := ctx.Value(userKey{}).(User)
	return user
}

// WithView makes view known to the components rendered under ctx.
func WithView(ctx context.Context, view *View) context.Context {
	return context.WithValue(ctx, viewKey{}, view)
}

// ViewOf returns the view given to [WithView].
func ViewOf(ctx context.Context) *View { return ctx.Value(viewKey{}).(*View) }

// Link returns the address of a page. Parameters come in pairs of name and
// value, and empty ones are left out.
func Link(ctx context.Context, path string, params ...string) string {
	return ViewOf(ctx).link(path, url.Values{}, params)
}

// Here is [Link] for the page being shown, with its other parameters kept.
func Here(ctx context.Context, params ...string) string {
	view := ViewOf(ctx)
	return view.link(view.Path, view.Query, params)
}

// SagaLink returns the address of one saga's page.
func SagaLink(ctx context.Context, id string) string { return Link(ctx, "/sagas/"+id) }

func (v *View) link(path string, kept url.Values, params []string) string {
	query := url.Values{}
	for name, values := range kept {
		if name != "done" && values[0] != "" {
			query[name] = values
		}
	}
	for i := 0; i+1 < len(params); i += 2 {
		if query.Set(params[i], params[i+1]); params[i+1] == "" {
			query.Del(params[i])
		}
	}
	return v.Prefix + (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

func (v *View) within(item NavItem) bool {
	return v.Path == item.Path || strings.HasPrefix(v.Path, item.Path+"/")
}

// refused reports whether the form with this ID has just been turned down.
func refused(ctx context.Context, form string) bool {
	refusal := ViewOf(ctx).Refused
	return refusal != nil && refusal.Typed.Get("form") == form
}

// Unconfirmed reports whether a form has just been turned down for want of a confirmation.
func Unconfirmed(ctx context.Context, form string) bool {
	return refused(ctx, form) && ViewOf(ctx).Refused.Unconfirmed
}

// Typed returns what a field held when its form was turned down, or else initial.
func Typed(ctx context.Context, form, field, initial string) string {
	if refused(ctx, form) {
		return ViewOf(ctx).Refused.Typed.Get(field)
	}
	return initial
}

func freeText(typed url.Values) (texts []string) {
	for _, field := range []string{"reason", "note", "json"} {
		if text := typed.Get(field); strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
