package machine_test

import (
	"regexp"
	"strings"

	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

var outlookSituations = []string{
	"kept a promise: again", "kept a promise: tries", "kept a promise: goes", "kept a promise: is", "kept a promise: outward",
}

var (
	undoesPart = regexp.MustCompile(`undo(?:es|ing) the part (\S+), then `)
	partsFate  = regexp.MustCompile(`^(?:(tries it again)|(tries \w+|goes on without it|is stuck))`)
)

// hearOutlook notes what a choice says will follow, for each part that it names.
func (s *sim) hearOutlook(c jobtype.Choice, in *instance) {
	said := undoesPart.FindAllStringSubmatchIndex(c.Effect, -1)
	for _, at := range said {
		part := s.byID[c.Effect[at[2]:at[3]]]
		round, fate := part.members[part.begun], partsFate.FindStringSubmatch(c.Effect[at[1]:])
		s.check(in.within(round), "%s is not in the part that this names: %s", in.id, c.Effect)
		if round.promised = "outward"; fate == nil {
			continue
		}
		if round.promised = fate[2]; fate[1] != "" {
			round.promised = "again"
		}
		s.check(!s.run.RollingBack && !s.run.CancelPending && part.givenUpRound() == nil, "a rollback will not let this happen: %s", c.Effect)
		held := s.disputes > s.acknowledged && (round.promised == "again" || strings.HasPrefix(round.promised, "tries"))
		s.check(!held || strings.Contains(c.Effect, "acknowledged"), "a contradiction will not let this happen: %s", c.Effect)
	}
	if len(said) == 0 && strings.Contains(c.Effect, "rolls the saga back") {
		s.check(in.round() == nil || s.run.RollingBack || s.run.CancelPending, "a part will catch %s: %s", in.id, c.Effect)
	}
	if c.Action == jobtype.MarkDone && in.Kind == saga.KindPivot && strings.Contains(c.Effect, "its part can no longer be undone") {
		s.check(in.round() != nil, "%s is in no part: %s", in.id, c.Effect)
	}
}

func (s *sim) keepPromise(round *instance, fate string) {
	if round.promised != "" {
		s.check(round.promised == fate, "an operator was told of %s: %s. In fact: %s", round.parent.id, round.promised, fate)
		s.reach("kept a promise: " + strings.Fields(fate)[0])
	}
}
