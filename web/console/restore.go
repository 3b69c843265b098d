package console

import (
	"fmt"
	"time"

	"github.com/oxbow/oxbow/jobs"
)

// ExplainRestore says how a restore was noticed, what may be lost and what follows from that.
func ExplainRestore(restore *jobs.Restore) string {
	gap := "It is not known when the gap begins."
	if !restore.IntactUntil.IsZero() {
		gap = "Writes after " + restore.IntactUntil.UTC().Format(time.DateTime) + " UTC may be missing."
	}
	return fmt.Sprintf("Restore %d was noticed on %s UTC: %s. %s Sagas that were unfinished then (%d still are) go forward under their old keys, but are stuck wherever they would roll back, choose, or build on a step that may have been undone.",
		restore.ID, restore.NoticedAt.UTC().Format(time.DateTime), restore.Sign, gap, restore.Unfinished)
}
