// Package saga says what a saga is: its steps, how each is undone, and what a
// handler's error means.
//
// Build steps with [Compensatable], [NoUndo], [Pivot], [Retriable] and [Await],
// arrange them with [Parallel], [Sequence], [ForEach], [If] and [Repeat], say with
// [Try] what may be refused, and name the whole with [Define]. A step can be a
// saga of its own, through [Child]. Package jobs runs the result.
//
// A handler that returns nil is done, and one that returns [Fail] had no
// effect. Every other error leaves the outcome unknown, and the step is sent
// again under the same [Call.Key].
//
// A saga is read as a [Run], whose results come typed from [Step.Output].
//
// # For tools and tests
//
// Applications seldom need the rest. A definition is data as a [Plan] of
// [PlanNode]s, each with a [Kind] and a [Shape]; [FinallyStep] and [LocksStep] name
// the steps that nobody named. A [Runnable] calls one handler: an [Invocation] picks
// it by step and [Op], and the [Answer] has its [Outcome], as [AnswerOf] gives it.
package saga
