package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// attempt gives the text of a call's error or panic, or nil.
func attempt(call func() error) (text any) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprint("panic: ", cause)
		}
	}()
	if err := call(); err != nil {
		return err.Error()
	}
	return nil
}

func report(errors []any) {
	check(os.WriteFile("errors.json", must(json.Marshal(errors)), 0o644))
}
