package saga_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

func TestMermaidDrawsEveryKindOfNode(t *testing.T) {
	plan := planOf(t, of(
		saga.Parallel(hold("flight"), saga.Sequence(look("quote").When(always), saga.ForEach("guests", twice, look("room")))),
		saga.Await[int, int]("approve", 48*time.Hour, nil), commit("pay"), finish("end").Delay(90*time.Minute),
	).Finally(finally).Locks(10*time.Second, keys))
	require.Equal(t, `flowchart TD
    n1(["s v1<br/>takes locks for 10s"])
    n2["flight"]
    n3("undo flight")
    n4["quote<br/>no undo<br/>if its condition holds"]
    subgraph n5 ["guests: each item, 16 at a time"]
        n6["room<br/>no undo"]
    end
    n7>"approve<br/>waits up to 48h for a signal"]
    n8{{"pay<br/>pivot: point of no return"}}
    n9["end<br/>retriable<br/>after 1h30m"]
    n10["finally<br/>on every ending"]
    n11(["done"])
    n1 --> n2
    n2 -.-> n3
    n1 --> n4
    n4 --> n6
    n2 --> n7
    n6 --> n7
    n7 --> n8
    n8 --> n9
    n9 --> n10
    n10 --> n11
`, plan.Mermaid())
}

func TestMermaidKeepsNamesAsText(t *testing.T) {
	plan := saga.Plan{Name: "s", Nodes: []saga.PlanNode{{Name: "\"]\n<b>_x_%%"}}}
	require.Contains(t, plan.Mermaid(), `n2["#34;#93;#10;#60;b#62;#95;x#95;#37;#37;"]`)
}

func TestMermaidDrawsEveryWayThroughPartsBranchesAndRounds(t *testing.T) {
	plan := planOf(t, of(
		saga.Try("extra", look("gift").ReadOnly()),
		saga.If("large", always, saga.Await[int, int]("approve", time.Hour, nil).Default(1).Remind(time.Minute, look("nudge"))),
		saga.Repeat("pages", 9, always, look("fetch")),
		saga.Try("pay", commit("card")).Again(time.Hour, 2*time.Hour).Else(commit("bank")),
		saga.Try("deliver", commit("dispatch")).OrFail(),
	))
	require.Equal(t, `flowchart TD
    n1(["s v1"])
    subgraph n2 ["try extra"]
        n3["gift<br/>no undo<br/>only reads"]
    end
    n4{"large"}
    n5>"approve<br/>waits up to 1h for a signal<br/>then takes its default"]
    n6["nudge<br/>no undo"]
    subgraph n7 ["pages: rounds, up to 9"]
        n8["fetch<br/>no undo"]
    end
    n9{"another round"}
    subgraph n10 ["try pay, again after 1h, 2h"]
        n11{{"card<br/>pivot: point of no return"}}
    end
    n12{{"bank<br/>pivot: point of no return"}}
    subgraph n13 ["try deliver, or fail"]
        n14{{"dispatch<br/>pivot of its part"}}
    end
    n15(["done"])
    n1 --> n3
    n3 --> n4
    n2 -.->|"given up"| n4
    n4 -->|"yes"| n5
    n5 -.->|"still waiting after 1m"| n6
    n5 --> n8
    n4 -->|"no"| n8
    n8 --> n9
    n9 -->|"yes"| n7
    n9 -->|"no"| n11
    n10 -.->|"given up"| n12
    n11 --> n14
    n12 --> n14
    n14 --> n15
`, plan.Mermaid())
}
