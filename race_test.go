//go:build race

package mcproc_test

func init() { underRaceDetector = true }
