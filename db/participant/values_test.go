package participant_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

func TestAReplyThatWouldNotReplayIsRolledBack(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	_, err := participant.Do(t.Context(), b.guard, request("a"), func(context.Context, pgx.Tx) (string, error) { return "M\xfcller", nil })
	require.Equal(t, saga.OutcomeNoEffect, saga.AnswerOf(err).Outcome)
	require.Zero(t, b.rows())
}

func TestAStoredRefusalHoldsNoSecrets(t *testing.T) {
	t.Parallel()
	b, req := newBank(t), request("a")
	req.Body = []byte(`{"password":"hunter22"}`)
	_, _ = participant.Do(t.Context(), b.guard, req, b.takeThen(saga.Fail(errors.New("no hunter22 for 4242424242424242"))))
	require.Equal(t, 1, b.number(`SELECT count(*) FROM oxbow.processed_requests WHERE convert_from(verdict, 'UTF8') LIKE '%no [hidden] for [hidden]%'`))
}
