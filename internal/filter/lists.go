package filter

import (
	"fmt"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Sagas narrows the list of sagas, the queue and bulk actions.
var Sagas = Set[jobtype.Filter]{
	{
		Name: "q", Kind: Search, In: func(f *jobtype.Filter) any { return &f.Search },
		Label: "ID, key or ref",
		SQL:   "id = ANY (ARRAY(SELECT id FROM {{schema}}.sagas WHERE ref = @q) || @q_id::uuid)", Reach: Ordered,
	},
	{
		Name: "name", Kind: Text, In: func(f *jobtype.Filter) any { return &f.Name },
		Label: "Saga", Help: "only sagas of this name",
		SQL: "name = @name", Reach: Tallied,
	},
	{
		Name: "version", Kind: Version, In: func(f *jobtype.Filter) any { return &f.Version },
		Label: "Version", Help: "only this version",
		SQL: "version = @version::bigint", Reach: Tallied,
	},
	{
		Name: "status", Kind: Status, In: func(f *jobtype.Filter) any { return &f.Status },
		Help: fmt.Sprint("only this status: one of ", Statuses()),
		SQL:  "status = @status", Reach: Tallied,
	},
	{
		Name: "step", Kind: Text, In: func(f *jobtype.Filter) any { return &f.Step },
		Label: "Step", Help: "only sagas at this step",
		SQL: "step = @step", Reach: Tallied,
	},
	{
		Name: "code", Kind: Exact, In: func(f *jobtype.Filter) any { return &f.Code },
		Label: "Cause code", Help: "only sagas whose cause has this code",
		SQL: "code = @code",
	},
	{
		Name: "from", Kind: Start, In: func(f *jobtype.Filter) any { return &f.From },
		Label: "From (UTC)", Example: "2h ago", Help: "only sagas created at or after this `time`, such as 2h, yesterday or 2030-01-31 14:05 (UTC)",
		SQL: "id >= @from_id", Reach: Ordered,
	},
	{
		Name: "to", Kind: End, In: func(f *jobtype.Filter) any { return &f.To },
		Label: "To (UTC)", Example: "2030-01-31 14:05", Help: "only sagas created before this `time`, or by the end of this day",
		SQL: "id < @to_id", Reach: Ordered,
	},
	{
		Name: "retrying", Kind: Flag, In: func(f *jobtype.Filter) any { return &f.Retrying },
		Help: "only sagas that are between attempts",
		SQL:  "retrying", Reach: Live,
	},
	{
		Name: "overdue", Kind: Flag, In: func(f *jobtype.Filter) any { return &f.Overdue },
		Help: "only overdue sagas",
		SQL:  "overdue", Reach: Live,
	},
}

// Audit narrows the audit log.
var Audit = Set[jobtype.AuditFilter]{
	{
		Name: "actor", Kind: Text, In: func(f *jobtype.AuditFilter) any { return &f.Actor },
		Label: "Who", Help: "only what this person did",
		SQL: "actor = @actor",
	},
	{
		Name: "action", Kind: Word, In: func(f *jobtype.AuditFilter) any { return &f.Action },
		Label: "Action", Example: "mark done", Help: "only this action",
		SQL: "action = @action",
	},
	{
		Name: "via", Kind: Text, In: func(f *jobtype.AuditFilter) any { return &f.Via },
		Label: "Through", Example: "dashboard", Help: "only through this interface, such as cli, api or dashboard",
		SQL: "lower(via) = lower(@via)",
	},
	{
		Name: "saga", Kind: SagaID, In: func(f *jobtype.AuditFilter) any { return &f.SagaID },
		Label: "Saga ID", Help: "only what was done to this `SAGA`",
		SQL: "saga_id = @saga", Reach: Few,
	},
	{
		Name: "from", Kind: Start, In: func(f *jobtype.AuditFilter) any { return &f.From },
		Label: "From (UTC)", Example: "yesterday", Help: "only entries at or after this `time`, such as 2h, yesterday or 2030-01-31 14:05 (UTC)",
		SQL: "at >= @from", Reach: Ordered,
	},
	{
		Name: "to", Kind: End, In: func(f *jobtype.AuditFilter) any { return &f.To },
		Label: "To (UTC)", Example: "2030-01-31 14:05", Help: "only entries before this `time`, or by the end of this day",
		SQL: "at < @to", Reach: Ordered,
	},
}
