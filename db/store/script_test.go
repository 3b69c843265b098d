package store_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/transcript"
	"github.com/oxbow/oxbow/saga"
)

// TestInterleavings plays the files in testdata, whose README gives the commands.
func TestInterleavings(t *testing.T) {
	transcript.Run(t, func(t *testing.T, opening transcript.Command) transcript.Player {
		var steps []string
		for _, line := range opening.Block {
			steps = append(steps, line.Word(0)+" "+line.Word(1))
		}
		return newTable(t, steps...).perform
	})
}

// table is one saga in a real store, and what each of several writers believes of it.
type table struct {
	ctx    context.Context
	db     *store.Store
	plan   *plan.Plan
	id     string
	states map[string]*machine.State
	writes map[string]*store.Write
}

func newTable(t *testing.T, steps ...string) *table {
	var nodes []saga.Node[int]
	do := func(context.Context, saga.Call[int]) (string, error) { return "", nil }
	for _, step := range steps {
		if kind, name, _ := strings.Cut(step, " "); kind == "pivot" {
			nodes = append(nodes, saga.Pivot(name, do))
		} else {
			nodes = append(nodes, saga.Compensatable(name, do, func(context.Context, saga.Undo[int, string]) error { return nil }))
		}
	}
	def, pool := saga.Define("story", 1, nodes...), clienttest.Pool(t)
	described, err := def.Plan()
	require.NoError(t, err)
	return &table{
		ctx: t.Context(), db: store.New(pool, "oxbow"), plan: plan.New(described),
		id:     clienttest.Enqueue(t, clienttest.New(t, pool, clienttest.Sagas(def)), def.Request("r", 0)),
		states: map[string]*machine.State{}, writes: map[string]*store.Write{},
	}
}

func (b *table) perform(cmd transcript.Command) []string {
	t, writer := cmd.T, cmd.Word(1)
	switch cmd.Word(0) {
	case "read":
		return []string{b.read(t, writer, cmd.Has("whole"))}
	case "claim":
		b.exec(t, "UPDATE oxbow.river_job SET state = 'running', attempt = 1")
	case "spoil_snapshot":
		b.exec(t, "UPDATE oxbow.history SET change = 'spoiled' WHERE revision < 0")
	case "answer":
		for range cmd.Number("commit", 0) {
			b.answer(t, writer, answerOf(cmd))
			require.Equal(t, "won", b.commit(t, writer))
		}
		if cmd.Options["commit"] == "" {
			b.answer(t, writer, answerOf(cmd))
		}
	case "cancel":
		return []string{string(b.decide(t, writer, machine.Cancelled{Reason: "not wanted"}).Cancel)}
	case "commit":
		return []string{b.commit(t, writer)}
	case "outputs":
		return b.outputs(t, writer)
	case "rows":
		return b.rows(t)
	default:
		require.FailNow(t, "unknown command", cmd.Word(0))
	}
	return nil
}

func (b *table) exec(t require.TestingT, statement string) {
	_, err := b.db.Pool().Exec(b.ctx, statement)
	require.NoError(t, err)
}

func (b *table) read(t require.TestingT, writer string, whole bool) string {
	read, state := store.Read{ID: b.id, Have: store.FromStart}, b.states[writer]
	if whole {
		read.Have = store.Whole
	} else if state != nil {
		read.Have = state.Revision
	}
	loaded, _, err := b.db.Load(b.ctx, b.db.Brief(), []store.Read{read})
	require.NoError(t, err)
	stored := loaded[0]
	if state == nil {
		state = machine.New(b.plan, stored.Origin)
		b.states[writer] = state
	}
	stored.FoldInto(state)
	require.False(t, state.Damaged())
	return transcript.Words(fmt.Sprintf("%s at revision %d, from %d rows", state.Status(), state.Revision, len(stored.Rows)),
		transcript.When(stored.Snapshot != nil, "and a snapshot"))
}

func answerOf(cmd transcript.Command) saga.Answer {
	answer := saga.Answer{Outcome: saga.Outcome(cmd.Word(2))}
	if answer.Outcome == saga.OutcomeDone {
		answer.Output = []byte(strconv.Quote(strings.Repeat("x", cmd.Number("bytes", 3)-2)))
	}
	return answer
}

func (b *table) answer(t require.TestingT, writer string, answer saga.Answer) {
	state, later := b.states[writer], machine.At(time.Now().Add(time.Hour))
	b.decide(t, writer, state.Task(state.Jobs()[0], later, later).Answer(answer, later, later))
}

func (b *table) decide(t require.TestingT, writer string, event machine.Event) machine.Reply {
	state := b.states[writer]
	unclaimed, err := b.db.Unclaimed(b.ctx, state.Jobs())
	require.NoError(t, err)
	reply, err := state.Apply(event, machine.World{Now: machine.At(time.Now()), Unclaimed: unclaimed})
	require.NoError(t, err)
	b.writes[writer] = store.NewWrite(state.Seal(func() int64 {
		ids, err := b.db.NewJobIDs(b.ctx, 1)
		require.NoError(t, err)
		return ids[0]
	}), store.QueueName("story", 1))
	return reply
}

func (b *table) commit(t require.TestingT, writer string) string {
	won, _, err := b.db.Commit(b.ctx, "owner", []*store.Write{b.writes[writer]})
	require.NoError(t, err)
	if !won[0] {
		b.states[writer].Revert()
		return "lost"
	}
	b.states[writer].Commit()
	return "won"
}

func (b *table) outputs(t require.TestingT, writer string) (said []string) {
	refs := b.states[writer].AllUnloaded()
	values, err := b.db.Outputs(b.ctx, b.id, refs)
	require.NoError(t, err)
	for i, ref := range refs {
		said = append(said, fmt.Sprintf("%s: %d bytes", ref.Step, len(values[i])))
	}
	return said
}

func (b *table) rows(t require.TestingT) []string {
	var said string
	require.NoError(t, b.db.Pool().QueryRow(b.ctx, `
		SELECT format('history %s, snapshots %s, jobs %s, live %s, ended %s',
			(SELECT count(*) FROM oxbow.history WHERE revision > 0), ARRAY(SELECT -revision FROM oxbow.history WHERE revision < 0),
			(SELECT count(*) FROM oxbow.river_job), (SELECT count(*) FROM oxbow.live), (SELECT count(*) FROM oxbow.ended))`).Scan(&said))
	return []string{said}
}
