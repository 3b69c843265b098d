package engine

import (
	"context"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/batch"
)

const (
	// A write of more than bulkyBytes stays out of the batches that small ones share.
	bulkyBytes = 64 << 10
	// bulkyConns is how many connections large reads and writes may take between them.
	bulkyConns = privateConns / 2
)

// bulky is the road for whatever takes long on the wire.
type bulky struct {
	conns   chan struct{}
	commits batch.Group[*store.Write, bool]
	inserts batch.Group[insertion, machine.Origin]
}

func (b *bulky) init(wr *writer) {
	b.conns = make(chan struct{}, bulkyConns)
	b.commits.Run, b.commits.Split = inLine(b, wr.commits.Run), wr.commits.Split
	b.inserts.Run, b.inserts.Split = inLine(b, wr.inserts.Run), wr.inserts.Split
}

func inLine[Req, Res any](b *bulky, run func([]Req) ([]Res, error)) func([]Req) ([]Res, error) {
	return func(reqs []Req) ([]Res, error) {
		b.conns <- struct{}{}
		defer func() { <-b.conns }()
		return run(reqs)
	}
}

// bySize runs req in the batch that suits its size.
func bySize[Req, Res any](small, large *batch.Group[Req, Res], req Req, size int) (Res, error) {
	if size > bulkyBytes {
		return large.Do(req, size)
	}
	return small.Do(req, size)
}

// bulkyConn gets in line for each statement, so that long reads take turns.
func (wr *writer) bulkyConn(ctx context.Context, statement string, args, dest []any, each func() error) error {
	select {
	case wr.bulky.conns <- struct{}{}:
		defer func() { <-wr.bulky.conns }()
		return wr.db.Brief()(ctx, statement, args, dest, each)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// bulkyConn is that of whichever writer the engine has at each statement, so a long read does not hold up Stop.
func (e *Engine) bulkyConn(ctx context.Context, statement string, args, dest []any, each func() error) error {
	wr, done := e.borrow()
	defer done()
	return wr.bulkyConn(ctx, statement, args, dest, each)
}

// load reads a saga in the shared batch, or apart if it has too much history for that.
func (wr *writer) load(read store.Read) (*store.Stored, error) {
	stored, err := wr.loads.Do(read, 0)
	if stored != nil && stored.Long {
		return wr.db.LoadLong(wr.ctx, wr.bulkyConn, read)
	}
	return stored, err
}
