// Package payload is the one way in and out for users' values: it encodes,
// checks, compares, masks and scrubs them. It links only the standard library.
package payload
