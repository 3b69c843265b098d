// Package console holds what the dashboard, the JSON API and the CLI share:
// hiding secrets, putting a saga into plain words, and reading what people type.
//
// It is not for applications. It is importable only so that the CLI can use it,
// and any release may change it.
package console
