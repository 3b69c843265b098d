package console

import (
	"context"

	"go.opentelemetry.io/otel/metric"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Client is all that a door holds of a [jobs.Client]. Whatever it returns is
// masked and scrubbed, and it has no way back to the values as they are stored.
type Client struct {
	valueless
	raw *jobs.Client
}

// valueless is the methods that return no input, output or signal, and scrub their own text.
type valueless interface {
	Plan(ctx context.Context, name string, version int) (*saga.Plan, error)
	Definitions(ctx context.Context) ([]jobs.Definition, error)
	Workers(ctx context.Context) ([]jobs.Worker, error)
	Services(ctx context.Context) ([]jobs.Service, error)
	Waiting(ctx context.Context, f jobs.WaitingFilter, p jobs.Paging) (*jobs.Page[jobs.WaitingLine], error)
	Locks(ctx context.Context, prefix string, p jobs.Paging) (*jobs.Page[jobs.LockEntry], error)
	Stats(ctx context.Context, window jobs.Window) (*jobs.Stats, error)
	Doctor(ctx context.Context) []jobs.Check
	Restore(ctx context.Context) (*jobs.Restore, error)
	ExportMetrics(provider metric.MeterProvider) (stop func() error, err error)
	Stop(ctx context.Context) error

	List(ctx context.Context, f jobs.Filter, p jobs.Paging) (*jobs.Page[jobs.Summary], error)
	Queue(ctx context.Context) (*jobs.Queue, error)
	Remarks(ctx context.Context, subject string) (jobs.Remarks, error)
	Audit(ctx context.Context, f jobs.AuditFilter, p jobs.Paging) (*jobs.Page[jobs.AuditEntry], error)
	Alerts(ctx context.Context, filter jobs.AlertFilter) ([]jobs.Alert, error)

	PreviewBulk(ctx context.Context, req jobs.BulkRequest) (*jobs.BulkPreview, error)
	StartBulk(ctx context.Context, id int64, start jobs.BulkStart) (*jobs.Bulk, error)
	StopBulk(ctx context.Context, id int64, reason string) (*jobs.Bulk, error)
	Bulk(ctx context.Context, id int64) (*jobs.Bulk, error)
	Bulks(ctx context.Context, p jobs.Paging) (*jobs.Page[jobs.Bulk], error)
	BulkItems(ctx context.Context, id int64, result string, p jobs.Paging) (*jobs.Page[jobs.BulkItem], error)
	DriveBulks(ctx context.Context) error

	Cancel(ctx context.Context, id, reason string) (jobs.CancelResult, error)
	CancelSeen(ctx context.Context, id string, revision int64, reason string) (jobs.CancelResult, error)
	Signal(ctx context.Context, id, name string, value any) error
	Settle(ctx context.Context, key string, output any, outcome error) error
	BreakLock(ctx context.Context, id, key, reason string) error
	AddNote(ctx context.Context, subject, text string) error
	Assign(ctx context.Context, subject, owner string) error
	AcknowledgeAlert(ctx context.Context, id int64, reason string) error
	Pause(ctx context.Context, name string, version int, reason string) error
	Resume(ctx context.Context, name string, version int, reason string) error
	PauseService(ctx context.Context, name, reason string) error
	ResumeService(ctx context.Context, name, reason string) error
	DeclareRestore(ctx context.Context, reason string) error
	ConfirmNothingLost(ctx context.Context, restoreID int64, reason string) error

	Schedules(ctx context.Context, f jobs.ScheduleFilter, p jobs.Paging) (*jobs.Page[jobs.ScheduleSummary], error)
	Schedule(ctx context.Context, s jobs.Schedule) error
	Unschedule(ctx context.Context, id, reason string) error
	PauseSchedule(ctx context.Context, id, reason string) error
	ResumeSchedule(ctx context.Context, id string, missed jobs.Missed, reason string) error
}

// NewClient returns the doors' view of client.
func NewClient(client *jobs.Client) *Client { return &Client{client, client} }

// masked returns a function that masks a call's run. With an error there is none.
func (c *Client) masked(ctx context.Context) func(*saga.Run, error) (*saga.Run, error) {
	return func(run *saga.Run, err error) (*saga.Run, error) {
		if err != nil {
			return nil, err
		}
		plan, err := c.Plan(ctx, run.Name, run.Version)
		if err != nil {
			return nil, err
		}
		return maskRun(run, plan, secretsOf(run, plan)), nil
	}
}

// Get is [jobs.Client.Get], masked.
func (c *Client) Get(ctx context.Context, id string) (*saga.Run, error) {
	return c.masked(ctx)(c.raw.Get(ctx, id))
}

// Find is [jobs.Client.Find], masked.
func (c *Client) Find(ctx context.Context, name, ref string) (*saga.Run, error) {
	return c.masked(ctx)(c.raw.Find(ctx, name, ref))
}

// Wait is [jobs.Client.Wait], masked.
func (c *Client) Wait(ctx context.Context, id string) (*saga.Run, error) {
	return c.masked(ctx)(c.raw.Wait(ctx, id))
}

// Enqueue is [jobs.Client.Enqueue], masked.
func (c *Client) Enqueue(ctx context.Context, req saga.Request) (*saga.Run, error) {
	return c.masked(ctx)(c.raw.Enqueue(ctx, req))
}

// EnqueueMany is [jobs.Client.EnqueueMany], without the runs.
func (c *Client) EnqueueMany(ctx context.Context, reqs []saga.Request) error {
	_, err := c.raw.EnqueueMany(ctx, reqs)
	return err
}

// Resolve is [jobs.Client.Resolve], masked and abridged.
func (c *Client) Resolve(ctx context.Context, id string, r jobs.Resolution) (*saga.Run, error) {
	return c.masked(ctx)(c.raw.Resolve(plumbing.Abridge(ctx), id, r))
}

// GetSchedule is [jobs.Client.GetSchedule], masked.
func (c *Client) GetSchedule(ctx context.Context, id string) (*jobs.StoredSchedule, error) {
	s, err := c.raw.GetSchedule(ctx, id)
	if err != nil {
		return nil, err
	}
	return maskSchedule(ctx, s, c.Plan)
}

// Story is [jobs.Client.Story], masked and abridged: of a very large saga, most results are left out.
func (c *Client) Story(ctx context.Context, id string) (*jobs.Story, error) {
	story, err := c.raw.Story(plumbing.Abridge(ctx), id)
	if err != nil {
		return nil, err
	}
	return maskStory(story), nil
}

// QueueEntries is [jobs.Client.QueueEntries], masked and abridged.
func (c *Client) QueueEntries(ctx context.Context, f jobs.Filter, p jobs.Paging) (*jobs.Page[jobs.QueueEntry], error) {
	page, err := c.raw.QueueEntries(plumbing.Abridge(ctx), f, p)
	if err != nil {
		return nil, err
	}
	for i, entry := range page.Items {
		page.Items[i].Story = maskStory(entry.Story)
	}
	return page, nil
}
