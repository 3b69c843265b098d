package payload

import (
	"context"
	"log/slog"
)

// Scrubbed returns logger, taking secrets out of the text that it is given. It asks
// for the scrubber each time, since a saga's secrets grow.
func Scrubbed(logger *slog.Logger, scrubber func() *Scrubber) *slog.Logger {
	return slog.New(scrubbing{logger.Handler(), scrubber})
}

type scrubbing struct {
	slog.Handler
	scrubber func() *Scrubber
}

func (h scrubbing) Handle(ctx context.Context, record slog.Record) error {
	scrubber := h.scrubber()
	clean := slog.NewRecord(record.Time, record.Level, scrubber.Hide(record.Message), record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		clean.AddAttrs(scrubbed(scrubber, attr))
		return true
	})
	return h.Handler.Handle(ctx, clean)
}

func (h scrubbing) WithAttrs(attrs []slog.Attr) slog.Handler {
	return scrubbing{h.Handler.WithAttrs(allScrubbed(h.scrubber(), attrs)), h.scrubber}
}

func (h scrubbing) WithGroup(name string) slog.Handler {
	return scrubbing{h.Handler.WithGroup(name), h.scrubber}
}

func allScrubbed(scrubber *Scrubber, attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = scrubbed(scrubber, attr)
	}
	return clean
}

// scrubbed leaves a value that holds no secret as it is, for handlers that look at its type.
func scrubbed(scrubber *Scrubber, attr slog.Attr) slog.Attr {
	switch attr.Value = attr.Value.Resolve(); attr.Value.Kind() {
	case slog.KindGroup:
		attr.Value = slog.GroupValue(allScrubbed(scrubber, attr.Value.Group())...)
	case slog.KindString, slog.KindAny:
		text := attr.Value.String()
		if clean := scrubber.Hide(text); clean != text {
			attr.Value = slog.StringValue(clean)
		}
	default:
	}
	return attr
}
