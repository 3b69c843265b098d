package jobs

import (
	"context"
	"encoding/json"
	"time"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Story is all that is known of one saga, read at one moment.
type Story struct {
	Run     *saga.Run  `json:"run"`
	Plan    *saga.Plan `json:"plan"`
	History []Event    `json:"history"`
	// Choices are the actions that [Client.Resolve] would take now: those on stuck
	// steps first, and those on the whole saga last.
	Choices []Choice `json:"choices"`
	// Now is the database's time.
	Now time.Time `json:"now"`
	// Damaged means that part of the stored history cannot be read, so the rest may mislead.
	Damaged bool `json:"damaged,omitempty"`
}

// Choice is a legal [Action] on a Step, with its Effect in plain words, and
// whether it NeedsOutput or NeedsForce.
// Its fields are those of [jobtype.Choice].
type Choice = jobtype.Choice

// Event is one line of a saga's history.
type Event struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	// Kind is call, late_answer, settled, contradicted, lost, held, waiting_for_code,
	// cancel, rollback, stuck, overdue, resolved, lock_lost, restored, round, else,
	// part_rollback, dropped, child or ended.
	Kind string `json:"kind"`
	// Step is a step's ID.
	Step    string       `json:"step,omitempty"`
	Op      saga.Op      `json:"op,omitempty"`
	Outcome saga.Outcome `json:"outcome,omitempty"`
	Attempt int          `json:"attempt,omitempty"`
	// StartedAt is when the call began. It ended at At.
	StartedAt time.Time `json:"started_at,omitzero"`
	// NextAt is when the step was due again.
	NextAt  time.Time `json:"next_at,omitzero"`
	Code    string    `json:"code,omitempty"`
	Message string    `json:"message,omitempty"`
	Actor   string    `json:"actor,omitempty"`
	// Output is a result that was reported but not taken, as in a contradiction.
	Output json.RawMessage `json:"output,omitempty"`
}

// Story returns a saga with every attempt that it has made.
func (c *Client) Story(ctx context.Context, id string) (*Story, error) {
	story, err := c.engine.Story(ctx, id)
	if err != nil {
		return nil, err
	}
	return storyOf(story), nil
}

func storyOf(s *engine.Story) *Story {
	story := &Story{Run: s.Run, Plan: s.Plan, History: []Event{}, Choices: append([]Choice{}, s.Choices...), Now: s.Now.Time(), Damaged: s.Damaged}
	for _, row := range s.Rows {
		for _, entry := range row.Entries {
			event := Event{
				Revision: row.Revision, At: row.At.Time(), Kind: string(entry.Kind), Step: string(entry.Step), Op: entry.Op,
				Outcome: entry.Outcome, Attempt: entry.Attempt, StartedAt: entry.Started.Time(), NextAt: entry.Next.Time(),
				Code: entry.Code, Message: entry.Message, Actor: entry.Actor,
			}
			if row.OutputOf == "" && entry.Outcome == saga.OutcomeDone {
				event.Output = row.Output
			}
			story.History = append(story.History, event)
		}
	}
	return story
}
