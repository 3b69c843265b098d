package dbsqlc

import (
	"os"
	"regexp"
)

// The fetch has RIVER_NEW in place of what matches RIVER_OLD.
func init() {
	if old := os.Getenv("RIVER_OLD"); old != "" {
		changed := regexp.MustCompile(old).ReplaceAllString(jobGetAvailable, os.Getenv("RIVER_NEW"))
		if changed == jobGetAvailable {
			panic("River's fetch has nothing that matches " + old)
		}
		jobGetAvailable = changed
	}
}
