package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	rootModule   = "github.com/mcproc/mcproc"
	firstRelease = "a5487f1"
)

// loadBesideFirstRelease needs git, and a clone that has that commit. One program cannot
// hold two versions of a module, so two programs take turns.
func loadBesideFirstRelease(rounds int) {
	work, err := os.MkdirTemp("", "mcproc-bench-")
	check(err)
	defer func() { check(os.RemoveAll(work)) }()

	now := &contender{name: "now"}
	first := &contender{name: "the first release"}
	programs := map[*contender]string{
		now:   filepath.Join(work, "now"),
		first: filepath.Join(work, "first"),
	}
	run("go", "build", "-trimpath", "-o", programs[now], "./loadtime")
	run("go", "build", "-trimpath", "-o", programs[first], "-mod=mod", "-modfile", requiringFirstRelease(work), "./loadtime")

	for range rounds {
		for c, program := range programs { // in a random order
			seconds, err := strconv.ParseFloat(run(program), 64)
			check(err)
			c.seconds = append(c.seconds, seconds)
		}
	}
	fmt.Printf("\nLoad in a new process, for each procedure\n")
	for _, c := range []*contender{now, first} {
		fmt.Printf("  %-34s %11.1f µs\n", c.name, median(c.seconds)*1e6)
	}
	atMost(0.5, now, first)
}

// requiringFirstRelease unpacks that release in a folder, and returns a go.mod that uses it.
func requiringFirstRelease(folder string) string {
	archive := filepath.Join(folder, "source.tar")
	source := filepath.Join(folder, "source")
	run("git", "-C", "../..", "archive", "--prefix=source/", "--output", archive, firstRelease)
	run("tar", "-x", "-f", archive, "-C", folder)

	modFile := filepath.Join(folder, "go.mod")
	run("cp", "go.mod", "go.sum", folder)
	run("go", "mod", "edit", "-replace", rootModule+"="+source, modFile)
	return modFile
}

// run returns what a program prints.
func run(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	check(err)
	return strings.TrimSpace(string(printed))
}
