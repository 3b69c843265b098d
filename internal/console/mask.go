// Package console holds what the dashboard, the JSON API and the CLI share:
// hiding secrets, putting a saga into plain words, and reading what people type.
package console

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func maskRun(run *saga.Run, plan *saga.Plan) *saga.Run {
	masked := *run
	masked.Input = plan.Input.Mask(run.Input)
	if run.Outputs != nil {
		masked.Outputs = make(map[string]json.RawMessage, len(run.Outputs))
	}
	for step, output := range run.Outputs {
		masked.Outputs[step] = maskOutput(plan, step, output)
	}
	return &masked
}

// Mask returns a copy of run with the secrets of its input and outputs hidden.
func Mask(ctx context.Context, client *jobs.Client, run *saga.Run) (*saga.Run, error) {
	plan, err := client.Plan(ctx, run.Name, run.Version)
	if err != nil {
		return nil, err
	}
	return maskRun(run, plan), nil
}

// MaskStory returns a copy of story with the secrets of its run and its history hidden.
func MaskStory(story *jobs.Story) *jobs.Story {
	masked := *story
	masked.Run, masked.History = maskRun(story.Run, story.Plan), slices.Clone(story.History)
	for i, event := range masked.History {
		// Most outputs are the run's too, and one may be a megabyte.
		if bytes.Equal(event.Output, story.Run.Outputs[event.Step]) {
			masked.History[i].Output = masked.Run.Outputs[event.Step]
		} else {
			masked.History[i].Output = maskOutput(story.Plan, event.Step, event.Output)
		}
	}
	return &masked
}

// maskOutput hides the whole of an output whose step, and so whose secrets, it cannot tell.
func maskOutput(plan *saga.Plan, step string, output json.RawMessage) json.RawMessage {
	shape := &saga.Shape{Type: payload.ShapeCustom, Secret: true}
	if node := plan.Step(address.Name(strings.TrimSuffix(step, ":undo"))); node != nil {
		shape = node.Output
	}
	return shape.Mask(output)
}
