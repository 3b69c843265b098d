package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

// Every command is run, whether or not it succeeds, on a saga that has the secret
// in its input and in error text that was stored unscrubbed.
func TestNoCommandPrintsAPlantedSecret(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.stick("one")
	_, err := r.pool.Exec(t.Context(), strings.ReplaceAll(`
		UPDATE oxbow.history SET change = replace(change, 'no answer', 'saw SECRET');
		UPDATE oxbow.live SET message = 'saw SECRET';
		UPDATE oxbow.alerts SET message = 'saw SECRET'`, "SECRET", secret))
	require.NoError(t, err)
	require.Contains(t, r.run(0, "show", "one"), "saw [hidden]")

	argsOf := map[string]string{
		"enqueue": `pay two {"mode":"","cents":1,"card":"` + secret + `"}`, "show": "one", "wait": "one", "signal": "one approve {}",
		"settle": run.ID + ":charge done --output 7", "cancel": "--name pay --dry-run", "queue list": "stuck:pay:charge:in_doubt",
		"resolve": fmt.Sprint("retry one -m why --revision ", run.Revision), "note": "one", "owner": "one",
		"bulk status": "1", "bulk items": "1", "bulk start": "1 -m why --detach", "bulk stop": "1 -m why",
		"alerts acknowledge": "1 -m why", "restore declare": "-m why", "restore nothing-lost": "1 -m why",
		"definitions mermaid": "pay", "definitions pause": "pay -m why", "definitions resume": "pay -m why",
		"services pause": "bank -m why", "services resume": "bank -m why", "locks break": "one k -m why",
		"schedules show": "ann", "schedules set": `ann @yearly pay {"card":"` + secret + `"} -m ` + secret, "schedules pause": "ann -m " + secret,
		"schedules resume": "ann --missed skip -m why", "schedules remove": "ann -m why",
		"outbox retry": "1 -m why", "outbox retry-parked": "-m why", "outbox discard": "1 -m why",
	}
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			name := strings.TrimPrefix(cmd.CommandPath(), "oxbow ")
			if name == "demo" || name == "serve" { // they serve the dashboard, which has its own test
				continue
			}
			args := strings.Fields(name + " " + argsOf[name])
			for _, args := range [][]string{args, slices.Concat(args, []string{"--json"})} {
				p := r.start(args...)
				_ = p.cmd.Wait()
				require.NotContains(t, p.end(p.cmd.ProcessState.ExitCode()), "--help", "give %s its arguments", name)
			}
			visit(cmd)
		}
	}
	visit(new(app).root())
}
