// Package recipes holds the sagas of docs/recipes.md, one to a file. Each takes the
// services that it calls as an interface, and the tests play it against fakes.
package recipes

import "time"

const day = 24 * time.Hour
