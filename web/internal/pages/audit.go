package pages

import (
	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func showAudit(r *request) (templ.Component, error) {
	f, err := console.ParseAuditFilter(r.view.Query, r.view.Now)
	page, err := listed(r, err, func() (*jobs.Page[jobs.AuditEntry], error) { return r.client.Audit(r.ctx, f, r.paging(rowsPerPage)) })
	return auditPage(page), err
}
