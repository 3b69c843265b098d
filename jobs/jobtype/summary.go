package jobtype

import (
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Summary is a saga in one line.
type Summary struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Version  int         `json:"version"`
	Ref      string      `json:"ref"`
	Status   saga.Status `json:"status"`
	Revision int64       `json:"revision"`
	// Step names the step that the saga is at or, once it has ended, the one in its cause.
	Step string `json:"step,omitempty"`
	// Code and Message are the cause.
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	// Waiting means that it waits for a signal or a person.
	Waiting   bool      `json:"waiting,omitempty"`
	Retrying  bool      `json:"retrying,omitempty"`
	Overdue   bool      `json:"overdue,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// Since is when Step became due, or when the saga stuck or ended.
	Since   time.Time `json:"since"`
	EndedAt time.Time `json:"ended_at,omitzero"`
}
