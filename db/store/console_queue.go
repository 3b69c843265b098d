package store

import (
	"context"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Group is the stuck or overdue sagas of one name that share a status, step and cause.
type Group struct {
	Status           saga.Status
	Name, Step, Code string
	Sagas            int64
	First, Latest    time.Time
	// Message is that of the saga Sample.
	Message, Sample string
}

// Groups returns every group of stuck sagas, and those of the oldest CountLimit overdue ones.
func (s *Store) Groups(ctx context.Context) ([]Group, error) {
	return structs[Group](ctx, s, `
		SELECT status, name, step, coalesce(code, ''), count(*), min(since), max(since), coalesce(max(message COLLATE "C"), ''),
			(max(ARRAY[coalesce(message, ''), id::text] COLLATE "C"))[2]
		FROM (SELECT * FROM {{schema}}.live WHERE status = 'stuck' UNION ALL (`+overdueSagas+`)) needy
		GROUP BY status, name, step, code`, CountLimit)
}

// RecodeGroup gives a group's sagas another code in their summaries, and moves what
// people have said about it from one subject to another.
func (s *Store) RecodeGroup(ctx context.Context, g Group, code, from, to string) error {
	return s.run(ctx, s.Brief(), `
		WITH recoded AS (
			UPDATE {{schema}}.live SET code = @code WHERE (status, name, step, code) = (@status, @name, @step, @was)
		), moved AS (
			UPDATE {{schema}}.notes SET subject = @to WHERE subject = @from RETURNING true
		)
		UPDATE {{schema}}.audit SET subject = @to WHERE subject = @from AND EXISTS (SELECT FROM moved)`, named{"status": string(g.Status), "name": g.Name, "step": g.Step, "was": g.Code, "code": code, "from": from, "to": to})
}

// Remark is a note or, if Owner is set, a change of owner.
type Remark struct {
	Subject     string
	At          time.Time
	Actor, Text string
	Owner       *string
}

// AddRemark stores and audits a remark whose text is the act's reason. It
// reports false if the subject is a saga that does not exist.
func (s *Store) AddRemark(ctx context.Context, act Act, action, subject string, owner *string) (bool, error) {
	added, err := column[bool](ctx, s, s.Brief(), `
		WITH added AS (
			INSERT INTO {{schema}}.notes (subject, saga_id, actor, owner, text) SELECT @subject::text, @saga::uuid, @actor::text, @owner::text, @reason::text
			WHERE @saga::uuid IS NULL OR EXISTS (SELECT FROM {{schema}}.sagas WHERE id = @saga)
			RETURNING subject, saga_id
		)
		`+auditAct+`@action::text, CASE WHEN saga_id IS NULL THEN subject ELSE '' END, saga_id FROM added RETURNING true`,
		act.with(named{"action": action, "subject": subject, "saga": ID(subject), "owner": owner}))
	return len(added) > 0, err
}

// Remarks returns each subject's latest change of owner and its latest notes, oldest first.
func (s *Store) Remarks(ctx context.Context, subjects []string, notes int) ([]Remark, error) {
	return structs[Remark](ctx, s, `
		SELECT n.subject, n.at, n.actor, n.text, n.owner FROM unnest($1::text[]) AS x (subject), LATERAL (
			(SELECT * FROM {{schema}}.notes WHERE subject = x.subject AND owner IS NULL ORDER BY id DESC LIMIT $2)
			UNION ALL
			(SELECT * FROM {{schema}}.notes WHERE subject = x.subject AND owner IS NOT NULL ORDER BY id DESC LIMIT 1)
		) n ORDER BY n.id`, subjects, notes)
}

// PruneRemarks deletes the remarks on sagas that are gone, and those older than
// age on groups that are not among open.
func (s *Store) PruneRemarks(ctx context.Context, open []string, age time.Duration) error {
	return s.run(ctx, s.Direct(), `
		DELETE FROM {{schema}}.notes n WHERE CASE
			WHEN saga_id IS NULL THEN at < now() - $2::interval AND subject <> ALL (coalesce($1::text[], '{}'))
			ELSE NOT EXISTS (SELECT FROM {{schema}}.sagas WHERE id = n.saga_id OFFSET 0) END`, open, age)
}
