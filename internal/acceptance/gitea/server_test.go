package gitea

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/mcproc/mcproc/internal/acceptance/program"
)

const version = "1.25.5"

//go:embed testdata/app.ini
var settings string

// A service is a running Gitea. It uses the machine's git.
type service struct {
	url      *url.URL
	document []byte            // the OpenAPI document that it serves
	tokens   map[string]string // by user
}

func startGitea(t *testing.T, users ...string) *service {
	t.Helper()
	home := program.NewHome(t)
	gitea := home.Reach(filepath.Join(program.Install(t, "gitea", version), "gitea"))

	port := strconv.Itoa(program.FreePort(t))
	variables := map[string]string{"USER": home.User, "HOME": home.Dir, "PORT": port}
	filled := os.Expand(settings, func(name string) string { return variables[name] })
	config := "--config=" + home.Write("app.ini", []byte(filled), 0o600)

	s := &service{
		url:    &url.URL{Scheme: "http", Host: "127.0.0.1:" + port},
		tokens: map[string]string{},
	}
	home.Run(gitea, config, "migrate")
	for _, user := range users {
		printed := home.Run(gitea, config, "admin", "user", "create", "--username", user, "--email", user+"@example.com",
			"--random-password", "--must-change-password=false", "--access-token", "--access-token-scopes", "all")
		s.tokens[user] = regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(printed)
		if s.tokens[user] == "" {
			t.Fatalf("Gitea printed no token for %s:\n%s", user, printed)
		}
	}
	home.Start(s.fetchDocument, gitea, config, "web")
	return s
}

func (s *service) fetchDocument() error {
	client := &http.Client{Timeout: 30 * time.Second}
	response, err := client.Get(s.url.JoinPath("swagger.v1.json").String())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the document's status is %s", response.Status)
	}
	s.document, err = io.ReadAll(response.Body)
	return err
}
