package pages

import (
	"context"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/diagram"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func showDefinitions(r *request) (templ.Component, error) {
	definitions, err := r.client.Definitions(r.ctx)
	return definitionsPage(definitions), err
}

func showPlan(r *request) (templ.Component, error) {
	version, err := console.ParseVersion(r.param("version"))
	if err != nil {
		return nil, err
	}
	plan, err := r.client.Plan(r.ctx, r.param("name"), version)
	if err != nil {
		return nil, err
	}
	return planPage(plan), nil
}

func planLink(ctx context.Context, name string, version int) string {
	return ui.Link(ctx, "/definitions/plan", "name", name, "version", strconv.Itoa(version))
}

func showWorkers(r *request) (templ.Component, error) {
	workers, err := r.client.Workers(r.ctx)
	return workersPage(workers), err
}

// pauseForm offers whichever of pause and resume would change something.
func pauseForm(paused bool, name string, hidden map[string]string, pauseEffect, resumeEffect string) ui.Form {
	if paused {
		return ui.Form{Do: "resume", Hidden: hidden, About: name, Label: "Resume", Confirm: "Resume " + name, Effect: resumeEffect}
	}
	return ui.Form{Do: "pause", Hidden: hidden, About: name, Label: "Pause", Confirm: "Pause " + name, Effect: pauseEffect}
}

func definitionForm(d jobs.Definition) ui.Form {
	version := strconv.Itoa(d.Version)
	return pauseForm(d.Paused, d.Name+" v"+version, map[string]string{"name": d.Name, "version": version},
		"No worker starts its steps or undos until it is resumed. Calls under way finish, new sagas wait, and deadlines still hold.",
		"Workers take up its sagas again.")
}

func switchDefinition(r *request, reason string) (string, error) {
	version, err := r.number("version")
	if err != nil {
		return "", err
	}
	if r.word("do") == "pause" {
		return r.done("paused", r.client.Pause(r.ctx, r.exact("name"), int(version), reason))
	}
	return r.done("resumed", r.client.Resume(r.ctx, r.exact("name"), int(version), reason))
}

// safeguards lists what a step's definition says beyond its timeout and attempts.
func safeguards(node *saga.PlanNode) (words []string) {
	add := func(has bool, word string) {
		if has {
			words = append(words, word)
		}
	}
	add(node.Service != "", "service "+node.Service)
	add(node.Probe, "has a probe")
	add(node.UndoByKey, "can be undone by key")
	add(node.Deadline > 0, "deadline "+ui.Span(node.Deadline))
	add(node.KeyTTL > 0 && isCall(node) && !node.ReadOnly, "key lasts "+ui.Span(node.KeyTTL))
	add(node.Retry.RideOut > 0 && isCall(node) && node.Kind != saga.KindNoUndo, "rides out an outage of "+ui.Span(node.Retry.RideOut)+" unless it can roll back")
	add(node.Within > 0, "waits up to "+ui.Span(node.Within))
	add(node.Concurrency > 0, ui.Number(node.Concurrency)+" at a time")
	add(node.Default, "has a default")
	add(node.After > 0, "reminds after "+ui.Span(node.After))
	add(node.NotBefore, "waits for its time")
	add(node.ReadOnly, "only reads")
	add(len(node.Again) > 0, "again after "+diagram.Waits(node.Again))
	add(node.Limit > 0, "up to "+ui.Count(node.Limit, "round"))
	add(len(node.Else) > 0, "has an Else")
	add(node.OrFail, "its failure passes outward")
	add(node.AfterPivot, "a small saga of its own, after the pivot")
	return words
}

func isCall(node *saga.PlanNode) bool {
	return slices.Contains([]saga.Kind{saga.KindCompensatable, saga.KindNoUndo, saga.KindPivot, saga.KindRetriable}, node.Kind)
}
