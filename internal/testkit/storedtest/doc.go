// Package storedtest holds every release to the data that earlier ones stored.
//
// For each release, testdata has a dump of a database caught with sagas in every
// status and every kind of wait, and the checksums of that release's migrations.
// This writes both, and needs Postgres 15 and its pg_dump:
//
//	go test ./internal/testkit/storedtest -release 0.1.0
//
// Once a release is out, its two files never change.
package storedtest
