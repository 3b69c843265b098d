package saga

import (
	"context"
	"fmt"
	"reflect"
)

// A step's child is part of its plan, so that no deploy can swap it for a call of the
// step's own, or for another version, under sagas that are half-way. Handlers are plain
// functions, so those of Child and UndoChild are known by their code. Each comes from
// one function that is never inlined, since inlining would copy that code.

// describing is the context under which such a handler only names its child.
type describing struct {
	context.Context
	child string
}

func describe(ctx context.Context, child string) bool {
	asked, is := ctx.(*describing)
	if is {
		asked.child = child
	}
	return is
}

func (d *Definition[In]) title() string {
	if d == nil || d.compiled == nil {
		return ""
	}
	return fmt.Sprintf("%s v%d", d.name, d.version)
}

//go:noinline
func childAction[In, Out any](child string, run func(Call[In]) (Out, error)) func(context.Context, Call[In]) (Out, error) {
	return func(ctx context.Context, c Call[In]) (out Out, err error) {
		if describe(ctx, child) {
			return out, nil
		}
		return run(c)
	}
}

//go:noinline
func childUndo[In, Out any](child string, run func(Undo[In, Out]) error) func(context.Context, Undo[In, Out]) error {
	return func(ctx context.Context, u Undo[In, Out]) error {
		if describe(ctx, child) {
			return nil
		}
		return run(u)
	}
}

// children names the sagas that the step's action and undo are, if they are any.
func (s *Step[In, Out]) children() (action, undo string) {
	var ofAction, ofUndo describing
	if reflect.ValueOf(s.do).Pointer() == reflect.ValueOf(childAction[In, Out]("", nil)).Pointer() {
		_, _ = s.do(&ofAction, Call[In]{})
	}
	if reflect.ValueOf(s.undo).Pointer() == reflect.ValueOf(childUndo[In, Out]("", nil)).Pointer() {
		_ = s.undo(&ofUndo, Undo[In, Out]{})
	}
	return ofAction.child, ofUndo.child
}
