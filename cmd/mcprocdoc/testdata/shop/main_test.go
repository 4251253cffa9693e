package main

import "testing"

// In a test, package main has another name at run time.
func TestMain(*testing.M) { main() }
