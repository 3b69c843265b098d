package console

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/jobs"
)

// everyName is a page that holds a ref's sagas of every name.
var everyName = jobs.Paging{Limit: 500}

// Lookup returns the sagas that text names exactly: by being their ref, or else by
// being one's ID or the key of one of its steps. A name narrows both.
func Lookup(ctx context.Context, client *Client, text, name string) (byRef, byID []jobs.Summary, err error) {
	page, err := client.List(ctx, jobs.Filter{Search: text, Name: name}, everyName)
	if err != nil {
		return nil, nil, err
	}
	id, step, isKey := strings.Cut(text, ":")
	for _, found := range page.Items {
		switch {
		case found.Ref == text:
			byRef = append(byRef, found)
		case !strings.EqualFold(id, found.ID):
		case !isKey:
			byID = append(byID, found)
		default:
			plan, err := client.Plan(ctx, found.Name, found.Version)
			if err != nil {
				return nil, nil, err
			}
			if step = address.Name(strings.TrimSuffix(step, ":undo")); plan.Step(step) != nil || strings.HasPrefix(step, "$") {
				byID = append(byID, found)
			}
		}
	}
	return byRef, byID, nil
}

// Near returns the sagas that text would name but for stray spaces or quotes, on
// either side, or if it were read as [Spell] writes. They are only to be offered.
func Near(ctx context.Context, client *Client, text, name string) (near []jobs.Summary, err error) {
	bare := unquote(text)
	unspelled, _ := strconv.Unquote(Trim(text)) // it is empty unless text is in quotes
	guesses := []string{unspelled, Trim(text)}
	if bare != "" {
		guesses = append(guesses, bare, bare+" ", " "+bare, bare+"\u00a0", bare+"\u200b", "\ufeff"+bare, norm.NFC.String(bare), norm.NFD.String(bare))
	}
	for i, guess := range guesses {
		if guess == "" || slices.Contains(guesses[:i], guess) {
			continue
		}
		page, err := client.List(ctx, jobs.Filter{Search: guess, Name: name}, everyName)
		if err != nil {
			return nil, err
		}
		for _, found := range page.Items {
			if found.Ref != text && !slices.ContainsFunc(near, func(s jobs.Summary) bool { return s.ID == found.ID }) {
				near = append(near, found)
			}
		}
	}
	return near, nil
}
