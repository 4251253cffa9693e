package manual

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestTutorial does what a reader does: it saves the files, runs their tests, starts the server and runs the client.
func TestTutorial(t *testing.T) {
	root := repositoryRoot(t)
	tutorial := readPage(t, os.DirFS(root), "docs/tutorial.md")
	module := t.TempDir()
	for _, file := range tutorial.blocks("go") {
		writeFile(t, filepath.Join(module, file.fileName()), file.code)
	}
	t.Setenv("NOTES_TOKEN", "a-test-token")

	runGo(t, module, "mod", "init", "example.com/notes")
	runGo(t, module, "mod", "edit", "-replace", "github.com/mcproc/mcproc="+filepath.Clean(root))
	// With the root's checksums, the go command has no need of the checksum database.
	checksums, err := os.ReadFile(root + "/go.sum")
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(module, "go.sum"), string(checksums))
	// Requiring the root first keeps tidy from looking for the newest SDK.
	runGo(t, module, "mod", "edit", "-require", "github.com/mcproc/mcproc@v0.0.0")
	runGo(t, module, "mod", "tidy")

	if report := runGo(t, module, "test", "-v"); !strings.Contains(report, "--- PASS") {
		t.Errorf("no test ran:\n%s", report)
	}

	url := startServer(t, module)
	got := runGo(t, module, "run", "./client", "-url", url)
	shown := tutorial.blocks("text")
	if len(shown) != 1 || got != shown[0].code {
		t.Errorf("the tutorial's one text block must be what the client printed:\n%s", got)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// runGo returns the standard output of a go command that must succeed.
func runGo(t *testing.T, folder string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = folder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, output, &stderr)
	}
	return string(output)
}

// startServer returns the URL that the server logs. It runs until the test ends.
func startServer(t *testing.T, module string) string {
	t.Helper()
	// Not go run, which would leave the server behind when it is killed.
	binary := filepath.Join(module, "notes.exe")
	runGo(t, module, "build", "-o", binary)
	server := exec.CommandContext(t.Context(), binary, "-addr", "127.0.0.1:0")
	log, err := server.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // its error says that it was killed

	line, err := bufio.NewReader(log).ReadString('\n')
	_, url, found := strings.Cut(line, "serving ")
	if !found {
		t.Fatalf("the server began with %q, %v", line, err)
	}
	return strings.TrimSpace(url)
}
