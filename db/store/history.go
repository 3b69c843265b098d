package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// A snapshot is kept in history under the negative of its revision. So it is
// pruned with its saga by any release, and none that predates snapshots reads it.

var lineBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// historySection sends the rows as lines of one text. It is the bulk of a batch,
// and goes last so that the driver's buffers grow once for it.
func (s *Store) historySection(writes []*Write) (section, error) {
	lines := lineBuffers.Get().(*bytes.Buffer)
	defer lineBuffers.Put(lines)
	lines.Reset()
	encoder, size := json.NewEncoder(lines), len(writes)
	sagas, revisions, outputs := make([]pgtype.UUID, 0, size), make([]int64, 0, size), make([][]byte, 0, size)
	for _, w := range writes {
		for i := range w.Rows {
			row := &w.Rows[i]
			if err := encoder.Encode(row); err != nil {
				return section{}, err
			}
			output, err := s.Vault.Seal(row.Output, payload.Place{Saga: w.SagaID, Revision: row.Revision})
			if err != nil {
				return section{}, err
			}
			sagas, revisions, outputs = append(sagas, w.id), append(revisions, row.Revision), append(outputs, output)
		}
		if w.Snapshot != nil {
			if err := encoder.Encode(w.Snapshot); err != nil {
				return section{}, err
			}
			sagas, revisions, outputs = append(sagas, w.id), append(revisions, -w.Snapshot.Revision), append(outputs, nil)
		}
	}
	// A string, since pgx takes bytes for bytea where it does not describe the statement.
	return section{`
	told AS (
		INSERT INTO {{schema}}.history (saga_id, revision, output, change)
		SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::bytea[], string_to_array($4::text COLLATE "C", E'\n'))
			AS x (saga, revision, output, change)
		WHERE ` + ifWon + `
	)`, []any{sagas, revisions, outputs, strings.TrimSuffix(lines.String(), "\n")}}, nil
}

// supersededSection deletes the snapshots that new ones replace.
func supersededSection(writes []*Write) []section {
	var sagas []pgtype.UUID
	for _, w := range writes {
		if w.Snapshot != nil {
			sagas = append(sagas, w.id)
		}
	}
	if len(sagas) == 0 {
		return nil
	}
	return []section{{`
	superseded AS (
		DELETE FROM {{schema}}.history h USING unnest($1::uuid[]) AS x (saga) WHERE h.saga_id = x.saga AND h.revision < 0 AND ` + ifWon + `
	)`, []any{sagas}}}
}

// history gathers one saga's rows as they are read.
type history struct {
	rows        []machine.Row
	snapshot    *machine.Snapshot
	badSnapshot bool
	damage      string
}

func (h *history) add(revision int64, text, output []byte, leftOut int) {
	if revision < 0 {
		h.snapshot = &machine.Snapshot{Revision: -revision}
		h.badSnapshot = json.Unmarshal(text, h.snapshot) != nil || len(h.snapshot.Records) == 0
		return
	}
	var row machine.Row
	if err := json.Unmarshal(text, &row); err != nil {
		row, h.damage = machine.Row{}, fmt.Sprintf("revision %d cannot be read: %v", revision, err)
	}
	row.Revision, row.Output, row.LeftOut = revision, output, leftOut
	h.rows = append(h.rows, row)
}
