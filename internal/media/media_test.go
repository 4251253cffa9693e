package media

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDetectKeepsTheWholeBody(t *testing.T) {
	png := "\x89PNG\r\n\x1a\n" + strings.Repeat("x", 2*sniffedBytes)
	for _, test := range []struct{ name, body, want string }{
		{"a.pdf", png, "application/pdf"},
		{"a", png, "image/png"},
		{"a.no-such-type", "hello", "text/plain; charset=utf-8"},
	} {
		got, whole := Detect(test.name, strings.NewReader(test.body))
		data, err := io.ReadAll(whole)
		if got != test.want || string(data) != test.body || err != nil {
			t.Errorf("%s: got %s, %d of %d bytes, %v; want %s", test.name, got, len(data), len(test.body), err, test.want)
		}
	}
}

func TestDetectKeepsAnErrorThatComesOnce(t *testing.T) {
	// This reader fails on its second read only.
	_, whole := Detect("", iotest.TimeoutReader(strings.NewReader("start")))
	data, err := io.ReadAll(whole)
	if string(data) != "start" || !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestIs(t *testing.T) {
	for mimeType, want := range map[string]bool{"image/png": true, "IMAGE/PNG": true, "images/png": false, "": false} {
		if got := Is(mimeType, "image"); got != want {
			t.Errorf("%q: got %v", mimeType, got)
		}
	}
}

func TestIsText(t *testing.T) {
	for mimeType, want := range map[string]bool{
		"text/csv":                         true,
		"Application/JSON ; charset=utf-8": true,
		"application/ld+json":              true,
		"image/svg+xml":                    true,
		"application/pdf":                  false,
		"application/notjson":              false,
		"":                                 false,
	} {
		if got := IsText(mimeType, []byte("é")); got != want {
			t.Errorf("%q: got %v", mimeType, got)
		}
		if IsText(mimeType, []byte("\xff")) {
			t.Errorf("%q: invalid UTF-8 passed as text", mimeType)
		}
	}
}
