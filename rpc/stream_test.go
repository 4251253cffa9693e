package rpc

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestEventReader(t *testing.T) {
	for name, test := range map[string]struct{ stream, want string }{
		"as we write it":   {"event: done\ndata: {}\n\n", `done "{}\n";`},
		"no name or space": {"data:1\r\n\r\n", `message "1\n";`},
		"several lines":    {"id: 7\ndata: [1,\n: comment\ndata: 2]\n\n", `message "[1,\n2]\n";`},
		"a name ends":      {"event: ping\n\ndata: 1\n\n", `ping "";message "1\n";`},
		"cut off":          {"data: 1\n", ""},
		"over the limit":   {strings.Repeat("data: 12345\n", 4) + "\n", ""},
	} {
		events := newEventReader(strings.NewReader(test.stream), 20)
		var got strings.Builder
		event, data, err := events.next()
		for err == nil {
			fmt.Fprintf(&got, "%s %q;", event, data)
			event, data, err = events.next()
		}
		if got.String() != test.want || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: got %s then %v, want %s", name, &got, err, test.want)
		}
	}
}
