// Package program installs real servers from conda-forge, and runs them for the
// length of a test. Whatever is missing fails the test; nothing is skipped.
package program

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// installing keeps parallel tests from installing one program into one folder at once.
var installing sync.Mutex

// Install returns the folder of the programs in one version of a conda-forge
// package. It installs them under the checkout's .tools, unless they are there.
func Install(t testing.TB, name, version string) string {
	t.Helper()
	installing.Lock()
	defer installing.Unlock()

	prefix := filepath.Join(checkout(t), ".tools", name+"-"+version)
	bin := filepath.Join(prefix, "bin")

	// This file is written last, so an install that was interrupted is done again.
	finished := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(finished); err == nil {
		return bin
	}
	must(t, os.RemoveAll(prefix))
	output, err := exec.CommandContext(t.Context(), "micromamba", "create", "--yes", "--quiet",
		"--prefix", prefix, "--override-channels", "--channel", "conda-forge", name+"=="+version).CombinedOutput()
	if err != nil {
		t.Fatalf("installing %s %s with micromamba: %v\n%s", name, version, err, output)
	}
	must(t, os.WriteFile(finished, nil, 0o644))
	return bin
}

// checkout returns the folder of the root module.
func checkout(t testing.TB) string {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/mcproc/mcproc").Output()
	must(t, err)
	return strings.TrimSpace(string(dir))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
