package pages

import (
	"strconv"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// warnOfRestore puts an open restore on every page, since it bears on every decision.
func (r *request) warnOfRestore() error {
	restore, err := r.client.Restore(r.ctx)
	if restore != nil {
		r.view.Alarm = restoreBanner(restore)
	}
	return err
}

func nothingLostForm(restore *jobs.Restore) ui.Form {
	id := strconv.FormatInt(restore.ID, 10)
	return ui.Form{
		Do: "nothing_lost", Hidden: map[string]string{"restore": id}, Tone: ui.Danger,
		Label: "Nothing was lost", About: "restore " + id, Confirm: "Confirm that restore " + id + " lost nothing",
		Effect: "Trusts these sagas' records again, and lets those that were stopped roll back. If a write was lost, that can undo an order that has been paid for.",
	}
}

func confirmNothingLost(r *request, reason string) (string, error) {
	id, err := r.number("restore")
	if err != nil {
		return "", err
	}
	if r.word("sure") != "true" {
		return "", mistake("Check that this copy has every write of the original, then tick the box.")
	}
	return r.done("nothing_lost", r.client.ConfirmNothingLost(r.ctx, id, reason))
}

var declareRestoreForm = ui.Form{
	Do: "declare_restore", Label: "Declare a restore", Confirm: "Declare that the database was restored", Tone: ui.Danger,
	Effect: "For a copy that Postgres cannot tell from the original, such as a disk snapshot. Every unfinished saga is then stuck wherever it would roll back. Do it before workers start on the copy.",
}

func declareRestore(r *request, reason string) (string, error) {
	return r.done("declared", r.client.DeclareRestore(r.ctx, reason))
}
