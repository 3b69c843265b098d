// Package jobtype declares the data that a jobs.Client takes and returns.
//
// Package jobs has each of these types under the same name, so a program need
// not import this one. It is where their fields are documented.
package jobtype
