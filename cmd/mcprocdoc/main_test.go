package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// workspace copies the modules of testdata into a workspace with this checkout's
// mcproc, and returns the directory of the module shop.
func workspace(t *testing.T) string {
	t.Helper()
	checkout, err := filepath.Abs("../..")
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	write(t, filepath.Join(dir, "shop", "go.mod"), "module example.com/shop\n\ngo 1.26.0\n")
	write(t, filepath.Join(dir, "geo", "go.mod"), "module example.org/geo\n\ngo 1.26.0\n")
	t.Setenv("GOWORK", filepath.Join(dir, "go.work"))
	goCommand(t, dir, "work", "init", "shop", "geo", checkout)
	return filepath.Join(dir, "shop")
}

func TestCommentsReachTheToolList(t *testing.T) {
	shop := workspace(t)
	var warnings strings.Builder
	must(t, run(shop, false, &warnings))

	generated := read(t, filepath.Join(shop, outputName))
	wantFile(t, "testdata/docs.golden", generated)
	if strings.Contains(generated, "unreached") {
		t.Errorf("the file records what no handler reaches:\n%s", generated)
	}
	for _, field := range []string{"ID", "Left"} {
		if !strings.Contains(warnings.String(), field+" gets no description") {
			t.Errorf("no warning of the two comments on %s: %q", field, warnings.String())
		}
	}

	wantFile(t, "testdata/tools.golden", goCommand(t, shop, "run", "."))

	goCommand(t, shop, "test", "-c", "-vet=off", "-o", "shop.test", ".")
	inTest, err := exec.Command(filepath.Join(shop, "shop.test")).Output()
	must(t, err)
	wantFile(t, "testdata/tools.golden", string(inTest))
}

func TestCommentsReachTheTypesOfAnHTTPRoute(t *testing.T) {
	dir := filepath.Join(workspace(t), "routed")
	must(t, run(dir, false, io.Discard))
	tool := goCommand(t, dir, "run", ".")
	for _, comment := range []string{"number on the receipt", "still to pay"} {
		if !strings.Contains(tool, comment) {
			t.Errorf("the tool lacks %q:\n%s", comment, tool)
		}
	}
}

func TestCheckAndStaleFiles(t *testing.T) {
	dir := filepath.Join(workspace(t), "staff")
	output := filepath.Join(dir, outputName)
	wantError(t, run(dir, true, io.Discard), "is missing; run go generate")

	const broken = "<<<<<<< ours\npackage other\nimport \"example.com/gone\"\n"
	write(t, output, broken)
	wantError(t, run(dir, true, io.Discard), "is stale; run go generate")
	if read(t, output) != broken {
		t.Error("-check wrote the file")
	}

	must(t, run(dir, false, io.Discard))
	write(t, output, strings.ReplaceAll(read(t, output), "\n", "\r\n"))
	must(t, run(dir, true, io.Discard))

	source := filepath.Join(dir, "staff.go")
	write(t, source, strings.Replace(read(t, source), "a clerk", "a manager", 1))
	wantError(t, run(dir, true, io.Discard), "is stale")
}

func TestMistakesAreNamed(t *testing.T) {
	shop := workspace(t)
	for _, test := range []struct{ name, source, want string }{
		{"absent", "", "is not a directory"},
		{"empty", "", "holds no Go package"},
		{"idle", "package idle\n", "gives mcproc no handler"},
		{"typo", "package typo\n\nvar x = missing\n", "code.go:3:9: undefined: missing"},
		{"unfound", "package unfound\n\nimport _ \"example.com/shop/gone\"\n", "example.com/shop/gone"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := filepath.Join(shop, test.name)
			if test.name != "absent" {
				must(t, os.Mkdir(dir, 0o777))
			}
			if test.source != "" {
				write(t, filepath.Join(dir, "code.go"), test.source)
			}
			t.Setenv("GOPROXY", "off")
			wantError(t, run(dir, false, io.Discard), test.want)
			if _, err := os.Stat(filepath.Join(dir, outputName)); err == nil {
				t.Error("a file was written")
			}
		})
	}
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("go", args...)
	command.Dir = dir
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, &stderr)
	}
	return string(stdout)
}

func wantFile(t *testing.T, name, got string) {
	t.Helper()
	if os.Getenv("MCPROCTEST_UPDATE") != "" {
		write(t, name, got)
	}
	if got != read(t, name) {
		t.Errorf("this differs from %s:\n%s", name, got)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

func write(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.WriteFile(name, []byte(content), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
