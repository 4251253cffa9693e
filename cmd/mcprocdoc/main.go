// Mcprocdoc gives a service's doc comments to mcproc, so that they describe its
// tools and their fields.
//
// Usage:
//
//	go tool mcprocdoc [-check] [directory]
//
// It reads the package in the directory, by default the current one, and finds the
// handlers that the package gives to mcproc and the types that they reach. It
// writes their comments to mcproc_docs.go, as an option:
//
//	//go:generate go tool mcprocdoc
//
//	root := mcproc.Group(router, mcprocDocs)
//
// With -check it writes nothing, and fails if the file is missing or stale.
// Build tags come from the environment, as in GOFLAGS=-tags=pro.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	mcprocPath = "github.com/mcproc/mcproc"
	outputName = "mcproc_docs.go"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if "+outputName+" is missing or stale")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go tool mcprocdoc [-check] [directory]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(cmp.Or(flag.Arg(0), "."), *check, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "mcprocdoc:", err)
		os.Exit(1)
	}
}

func run(dir string, check bool, warnings io.Writer) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	fresh, err := generate(dir, warnings)
	if err != nil {
		return err
	}

	output := filepath.Join(dir, outputName)
	stored, err := os.ReadFile(output)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return err
	}
	stored = bytes.ReplaceAll(stored, []byte("\r\n"), []byte("\n")) // as git may check it out on Windows

	switch {
	case bytes.Equal(stored, fresh):
		return nil
	case check && missing:
		return fmt.Errorf("%s is missing; run go generate", output)
	case check:
		return fmt.Errorf("%s is stale; run go generate", output)
	}
	return os.WriteFile(output, fresh, 0o666)
}

// generate returns the content of the file for the package in dir.
func generate(dir string, warnings io.Writer) ([]byte, error) {
	prog, err := load(dir)
	if err != nil {
		return nil, err
	}
	uses := findUses(prog)
	if len(uses.handlers) == 0 && len(uses.types) == 0 {
		return nil, fmt.Errorf("package %s gives mcproc no handler; run mcprocdoc in the package that builds the router",
			prog.target.PkgPath)
	}
	docs := record(prog, uses)
	for _, warning := range docs.warnings {
		_, _ = fmt.Fprintln(warnings, "mcprocdoc:", warning) // a lost warning is no reason to fail
	}
	return render(prog.target, docs)
}
