package schema

import "embed"

// The called side's SQL lives here, one folder a line, so that both its own
// packages and package migrations can reach it.
//
//go:embed */*.sql
var calledFiles embed.FS

// Participant is the guard's line.
var Participant = Load("participant", calledFiles, "participant", 1)

// Outbox is the event outbox's line.
var Outbox = Load("outbox", calledFiles, "outbox", 1)

// CalledSide is every line that a service without sagas of its own may need.
var CalledSide = []Line{Participant, Outbox}
