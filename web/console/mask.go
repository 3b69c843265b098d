package console

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// secretsOf reads a run's secrets when first asked, since most runs have no text to scrub.
func secretsOf(run *saga.Run, stored *saga.Plan) func() *payload.Scrubber {
	return sync.OnceValue(func() *payload.Scrubber {
		scrubber := plan.New(stored).Scrubber(run.Input, plumbing.Get(run).Baggage, run.Outputs)
		scrubber.Add(plumbing.Get(run).Secrets...)
		return scrubber
	})
}

// redact scrubs stored text again: it may be from before a release or a mark that hides more.
func redact(text string, secrets func() *payload.Scrubber) string {
	if text == "" {
		return ""
	}
	return secrets().Redact(text)
}

func maskCause(cause *saga.Cause, secrets func() *payload.Scrubber) *saga.Cause {
	if cause == nil {
		return nil
	}
	return &saga.Cause{Step: cause.Step, Code: plan.RedactCode(secrets(), cause.Code), Message: redact(cause.Message, secrets)}
}

func maskRun(run *saga.Run, plan *saga.Plan, secrets func() *payload.Scrubber) *saga.Run {
	masked := *run
	*plumbing.Of(&masked) = plumbing.Carried{}
	masked.Cause, masked.Steps = maskCause(run.Cause, secrets), slices.Clone(run.Steps)
	for i, step := range run.Steps {
		masked.Steps[i].LastError, masked.Steps[i].Cause = redact(step.LastError, secrets), maskCause(step.Cause, secrets)
	}
	masked.Dropped = slices.Clone(run.Dropped)
	for i, part := range run.Dropped {
		masked.Dropped[i].Cause = *maskCause(&part.Cause, secrets)
	}
	if masked.Input = plan.Input.Mask(run.Input); len(plumbing.Get(run).Secrets) > 0 {
		masked.Input = secrets().MaskCopies(masked.Input)
	}
	if run.Outputs != nil {
		masked.Outputs = make(map[string]json.RawMessage, len(run.Outputs))
	}
	hidden := []byte(payload.Hidden)
	hasSecrets := bytes.Contains(masked.Input, hidden)
	for step, output := range run.Outputs {
		masked.Outputs[step] = maskOutput(plan, step, output)
		hasSecrets = hasSecrets || bytes.Contains(masked.Outputs[step], hidden)
	}
	if hasSecrets {
		for step, output := range masked.Outputs {
			masked.Outputs[step] = secrets().MaskCopies(output)
		}
	}
	return &masked
}

// maskStory returns a copy of story with the secrets of its run and its history hidden.
func maskStory(story *jobs.Story) *jobs.Story {
	masked, secrets := *story, secretsOf(story.Run, story.Plan)
	masked.Run, masked.History = maskRun(story.Run, story.Plan, secrets), slices.Clone(story.History)
	for i, event := range masked.History {
		masked.History[i].Message = redact(event.Message, secrets)
		if event.Code != "" {
			masked.History[i].Code = plan.RedactCode(secrets(), event.Code)
		}
		// Most outputs are the run's too, and one may be a megabyte.
		if bytes.Equal(event.Output, story.Run.Outputs[event.Step]) {
			masked.History[i].Output = masked.Run.Outputs[event.Step]
		} else {
			masked.History[i].Output = maskOutput(story.Plan, event.Step, event.Output)
			if len(event.Output) > 0 {
				masked.History[i].Output = secrets().MaskCopies(masked.History[i].Output)
			}
		}
	}
	return &masked
}

// maskOutput hides the whole of an output whose step, and so whose secrets, it cannot tell.
func maskOutput(plan *saga.Plan, step string, output json.RawMessage) json.RawMessage {
	shape := plumbing.Seal[saga.Shape](&payload.Shape{Type: payload.ShapeCustom, Secret: true})
	if node := plan.Step(address.Name(strings.TrimSuffix(step, ":undo"))); node != nil {
		shape = node.Output
	}
	return shape.Mask(output)
}
