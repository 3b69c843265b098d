package store

import (
	"context"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// One statement of Values looks for at most valueCount, and stops once it has valueBytes.
const (
	valueCount = 500
	valueBytes = 1 << 20
)

// Values reads the first few of the values that a Load left out, at least one,
// giving nil for each that is not there. The input, if asked for, comes first.
func (s *Store) Values(ctx context.Context, conn Conn, sagaID string, refs []machine.OutputRef) ([][]byte, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	if refs[0] == machine.InputRef {
		input, err := s.input(ctx, conn, sagaID)
		return [][]byte{input}, err
	}
	revisions := make([]int64, min(len(refs), valueCount))
	for i := range revisions {
		revisions[i] = refs[i].Revision
	}
	values, err := column[[]byte](ctx, s, conn, `
		SELECT output FROM (
			SELECT h.output, x.n, sum(octet_length(h.output)) OVER (ORDER BY x.n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
			FROM unnest($2::bigint[]) WITH ORDINALITY AS x (revision, n)
			LEFT JOIN LATERAL (SELECT output FROM {{schema}}.history WHERE saga_id = $1::uuid AND revision = x.revision OFFSET 0) h ON true
		) sized WHERE coalesce(before, 0) < $3::bigint ORDER BY n`, ID(sagaID), revisions, valueBytes)
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = s.Vault.Open(values[i], payload.Place{Saga: sagaID, Revision: revisions[i]})
	}
	return values, err
}

func (s *Store) input(ctx context.Context, conn Conn, sagaID string) ([]byte, error) {
	var input []byte
	var at payload.Place
	if err := conn(ctx, s.sql(`SELECT name, ref, input FROM {{schema}}.sagas WHERE id = $1::uuid`),
		[]any{ID(sagaID)}, []any{&at.Saga, &at.Slot, &input}, nil); err != nil {
		return nil, err
	}
	return s.Vault.Open(input, at)
}
