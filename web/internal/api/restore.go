package api

import (
	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
)

func (s *server) restore(c echo.Context) error {
	restore, err := s.client.Restore(ctxOf(c))
	return reply(struct {
		Restore *jobs.Restore `json:"restore,omitempty"`
	}{restore}, err)(c)
}

func (s *server) declareRestore(c echo.Context, body Reason) error {
	if err := s.client.DeclareRestore(ctxOf(c), body.Reason); err != nil {
		return err
	}
	return s.restore(c)
}

func (s *server) confirmNothingLost(c echo.Context, body Reason) error {
	return done(c, s.client.ConfirmNothingLost(ctxOf(c), number(c), body.Reason))
}
