// Package machine decides what happens next in a saga. It does no I/O and reads
// no clock.
//
// [State.Apply] takes an event and the time, and changes the state in place so
// that its cost does not grow with a fan-out. [State.Seal] turns what was
// applied into a [Change]: history rows, jobs and alerts that must be written
// together. The caller then either keeps it with [State.Commit] or takes it
// back with [State.Revert]. [State.Fold] rebuilds a state from stored rows,
// which may follow a [Snapshot].
package machine
