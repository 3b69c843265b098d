package plan_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func TestGroupsKeepTheirStoredIDs(t *testing.T) {
	own := planOf(t, of(saga.ForEach("each", twice, saga.Parallel(look("a"), look("b"))), saga.Parallel(look("c"))))
	groups := func(p *saga.Plan) []string {
		indexed := plan.New(p)
		return []string{indexed.Named("a").Parent.ID, indexed.Named("c").Parent.ID}
	}
	require.Equal(t, []string{"$3", "$6"}, groups(own.Plan), "as in the records of format 1")

	text, err := plan.Encode(own.Plan)
	require.NoError(t, err)
	stored, err := plan.Decode(bytes.Replace(text, []byte(`"$6"`), []byte(`"$0"`), 1))
	require.NoError(t, err)
	require.Equal(t, []string{"$3", "$0"}, groups(plan.Shapes{}.Widen(own.Plan, stored)))

	_, err = plan.Decode(bytes.Replace(text, []byte(`"format":2`), []byte(`"format":3`), 1))
	require.ErrorIs(t, err, plan.ErrUnreadable)
	require.ErrorContains(t, err, "format 3")
}
