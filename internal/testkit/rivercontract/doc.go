// Package rivercontract tests each fact about River that Oxbow leans on, with a
// plain River client on Oxbow's schema. CI also runs it on the newest River.
package rivercontract
