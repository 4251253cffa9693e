package page

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/mcproc/mcproc"
)

var (
	baseURL   string
	uploadKey = []byte(rand.Text())
	files     fileStore
	documents documentStore
)

// authenticate takes the Authorization header as the user's name.
func authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(mcproc.WithUser(r.Context(), r.Header.Get("Authorization"))))
	})
}

type fileStore struct{ byName sync.Map }

func (s *fileStore) Create(_ context.Context, name string, body io.Reader) error {
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if _, exists := s.byName.LoadOrStore(name, content); exists {
		return fs.ErrExist
	}
	return nil
}

func (s *fileStore) Read(_ context.Context, name string) ([]byte, error) {
	content, exists := s.byName.Load(name)
	if !exists {
		return nil, fs.ErrNotExist
	}
	return content.([]byte), nil
}

type Document struct {
	Bytes int `json:"bytes"`
}

type documentStore struct{}

func (documentStore) Import(_ context.Context, content []byte) (Document, error) {
	return Document{Bytes: len(content)}, nil
}
