package pages

import (
	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func showLocks(r *request) (templ.Component, error) {
	page, err := r.client.Locks(r.ctx, r.view.Query.Get("prefix"), r.paging(rowsPerPage))
	return locksPage(page), err
}

func breakForm(lock jobs.LockEntry) ui.Form {
	about := "the lock on " + console.Spell(lock.Key) + " held by " + console.SagaTitle(lock.Name, lock.Ref)
	return ui.Form{
		Do: "break", Hidden: map[string]string{"saga": lock.SagaID, "key": lock.Key},
		Label: "Break", Confirm: "Break " + about, About: about, Tone: ui.Danger,
		Effect: "Takes all of this saga's locks away and lets the next in line go. The saga rolls back, unless its pivot has been sent.",
	}
}

func breakLock(r *request, reason string) (string, error) {
	return r.done("lock", r.client.BreakLock(r.ctx, r.field("saga"), r.exact("key"), reason))
}
