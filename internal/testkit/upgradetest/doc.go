// Package upgradetest runs other builds beside this one: the first release of
// Oxbow, and Oxbow on a River that has changed. Its tests need the system tag.
package upgradetest
