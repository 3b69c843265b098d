package plumbing

import "time"

// Timing is how quickly a started engine notices things. It is hidden in a
// jobs.Config, where only tests set it.
type Timing struct {
	// Lease is how long a silent worker keeps its jobs. It beats five times as often.
	Lease time.Duration
	// Poll is how often due jobs and deadlines are looked for.
	Poll time.Duration
	// Sweep is how often all live sagas are checked.
	Sweep  time.Duration
	Alerts AlertTiming
}

// AlertTiming is how quickly alerts move. Zero fields take their defaults.
type AlertTiming struct {
	// Poll is how often new alerts and due deliveries are looked for.
	Poll time.Duration
	// Hook bounds one call. It must stay under the two minutes after which the
	// engine deletes a job.
	Hook time.Duration
	// Retry is the wait after a first failure.
	Retry time.Duration
	// Update is how soon a group that has doubled is announced again, and how long
	// an outbox event may be late before that is trouble.
	Update time.Duration
}
