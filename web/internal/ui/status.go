package ui

// Tone is a colour's meaning. Only Danger and Warning are strong.
type Tone string

// The tones.
const (
	Plain   Tone = "plain"
	Faint   Tone = "faint"
	Good    Tone = "good"
	Active  Tone = "active"
	Undone  Tone = "undone"
	Warning Tone = "warning"
	Danger  Tone = "danger"
)

// Look is a tone with a shape, so that colour never speaks alone.
type Look struct {
	Tone Tone
	Icon string
}

// LookOf returns how a state of anything is drawn.
func LookOf[S ~string](state S) Look {
	switch state {
	case "stuck", "parked", "contradicted", "unserved", "restored", "outbox", "schedule", "broken", "open":
		return Look{Danger, "alert"}
	case "overdue", "retrying", "recovering", "silent", "late":
		return Look{Warning, "clock"}
	case "unknown", "in_doubt", "ref_taken":
		return Look{Warning, "question"}
	case "paused":
		return Look{Warning, "pause"}
	case "running", "held":
		return Look{Active, "play"}
	case "waiting", "pending", "postponed":
		return Look{Active, "clock"}
	case "compensating", "undoing":
		return Look{Undone, "rewind"}
	case "compensated", "undone":
		return Look{Undone, "undo"}
	case "completed", "done", "healthy", "active":
		return Look{Good, "check"}
	case "failed", "refused", "expired", "dropped":
		return Look{Warning, "cross"}
	case "abandoned", "stopped":
		return Look{Plain, "stop"}
	}
	return Look{Plain, "dash"}
}

// icons are strokes on a 16 by 16 grid.
var icons = map[string]string{
	"again":    "M13 8a5 5 0 1 1-1.6-3.7M12 1.5v3.3H8.7",
	"alert":    "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
	"branch":   "M2 4.5h12M4.5 4.5v3a4 4 0 0 0 4 4H14M11.5 9 14 11.5 11.5 14",
	"check":    "m3 8.5 3.5 3.5L13 4.5",
	"clock":    "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5",
	"copy":     "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
	"cross":    "m4 4 8 8M12 4l-8 8",
	"dash":     "M4.5 8h7",
	"note":     "M2.5 3h11v8H7l-3 2.5V11H2.5z",
	"pause":    "M5.5 3.5v9M10.5 3.5v9",
	"person":   "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM3 13.5c.5-4.5 9.5-4.5 10 0",
	"pivot":    "M8 1.5 14.5 8 8 14.5 1.5 8z",
	"play":     "M5 3v10l8-5z",
	"question": "M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.8M8 12.8v.1",
	"rewind":   "M11 3v10L3 8z",
	"search":   "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14",
	"stop":     "M4 4h8v8H4z",
	"undo":     "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7h-3",
}
