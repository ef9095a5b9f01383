// Calls each probe.
package main

var probes []func() error

func main() {
	var errors []any
	for _, probe := range probes {
		errors = append(errors, attempt(probe))
	}
	report(errors)
}
