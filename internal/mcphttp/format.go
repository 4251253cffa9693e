package mcphttp

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcproc/mcproc/internal/httpio"
)

// The protocol has clients accept both formats, and the SDK refuses one that does
// not. Scripts and some hosts name only one, so their replies are converted.

// A format is one of the two in which a reply can come. Zero is neither.
type format uint8

const (
	asJSON format = 1 << iota
	asEvents
)

// formats is a set of them.
type formats uint8

const bothFormats = formats(asJSON | asEvents)

func (s formats) has(f format) bool { return s&formats(f) != 0 }

func (f format) other() format { return format(bothFormats) &^ f }

func (f format) contentType() string {
	if f == asEvents {
		return httpio.EventStream
	}
	return "application/json"
}

func formatOf(contentType string) format {
	switch contentType {
	case asJSON.contentType():
		return asJSON
	case asEvents.contentType():
		return asEvents
	}
	return 0
}

// usualAccept is what the SDKs' clients send.
const usualAccept = "application/json, text/event-stream"

// acceptedBy reads a request's Accept header. With none, anything will do.
func acceptedBy(r *http.Request) formats {
	accept := strings.Join(r.Header.Values("Accept"), ",")
	if accept == usualAccept || strings.TrimSpace(accept) == "" {
		return bothFormats
	}
	wanted := map[string]bool{}
	for entry := range strings.SplitSeq(accept, ",") {
		mediaRange, params, _ := mime.ParseMediaType(entry) // a faulty parameter still gives the range
		quality, err := strconv.ParseFloat(params["q"], 64)
		wanted[mediaRange] = err != nil || quality > 0
	}

	var accepted formats
	for _, f := range [...]format{asJSON, asEvents} {
		family, _, _ := strings.Cut(f.contentType(), "/")
		// The most specific range decides.
		for _, mediaRange := range [...]string{f.contentType(), family + "/*", "*/*"} {
			if isWanted, named := wanted[mediaRange]; named {
				if isWanted {
					accepted |= formats(f)
				}
				break
			}
		}
	}
	return accepted
}

// acceptingBoth gives r, which is a copy, the header that the SDK insists on. A
// GET can be answered only with events, so the SDK may refuse one that takes none.
func acceptingBoth(r *http.Request, accepts formats) *http.Request {
	unanswerable := r.Method == http.MethodGet && !accepts.has(asEvents)
	if r.Header.Get("Accept") != usualAccept && !unanswerable {
		r.Header = r.Header.Clone()
		r.Header.Set("Accept", usualAccept)
	}
	return r
}

// convert returns a message in another format. As JSON only the response remains:
// a comment or a notification gives nil.
func convert(message []byte, from, to format) []byte {
	if from == to {
		return message
	}
	if to == asEvents {
		return slices.Concat([]byte("event: message\ndata: "), message, []byte("\n\n"))
	}
	_, data, _ := bytes.Cut(message, []byte("data: "))
	decoded, _ := jsonrpc.DecodeMessage(data)
	if _, isResponse := decoded.(*jsonrpc.Response); !isResponse {
		return nil
	}
	return bytes.TrimSpace(data)
}
