package routercheck

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/mcproc/mcproc/fromhttp"
)

// The values and their forms are those of the OpenAPI specification's table of styles.
var (
	colors   = []string{"blue", "black", "brown"}
	mixture  = object{"B": 150, "G": 200, "R": 100}
	anRGB    = objectOf(object{"B": anInt, "G": anInt, "R": anInt})
	anInt    = object{"type": "integer"}
	notUTF8  = []byte{0, 0xff, '\r', '\n', '-', '-'}
	awkward  = "a b+c&d=e%2F;é\"\n"
	anUpload = objectOf(object{"note": aString, "tags": aList, "meta": anRGB, "file": aFile})
)

func TestEveryStyleOfParameter(t *testing.T) {
	tests := []struct {
		in, style string
		explode   bool
		// What the handler reads, once the URL is unescaped. "" marks a pair that is not defined.
		text, list, object string
	}{
		{"path", "simple", false, "blue", "blue,black,brown", "B,150,G,200,R,100"},
		{"path", "simple", true, "blue", "blue,black,brown", "B=150,G=200,R=100"},
		{"path", "label", false, ".blue", ".blue,black,brown", ".B,150,G,200,R,100"},
		{"path", "label", true, ".blue", ".blue.black.brown", ".B=150.G=200.R=100"},
		{"path", "matrix", false, ";color=blue", ";color=blue,black,brown", ";color=B,150,G,200,R,100"},
		{"path", "matrix", true, ";color=blue", ";color=blue;color=black;color=brown", ";B=150;G=200;R=100"},
		{"query", "form", false, "color=blue", "color=blue,black,brown", "color=B,150,G,200,R,100"},
		{"query", "form", true, "color=blue", "color=blue&color=black&color=brown", "B=150&G=200&R=100"},
		{"query", "spaceDelimited", false, "", "color=blue black brown", "color=B 150 G 200 R 100"},
		{"query", "pipeDelimited", false, "", "color=blue|black|brown", "color=B|150|G|200|R|100"},
		{"query", "deepObject", true, "", "", "color[B]=150&color[G]=200&color[R]=100"},
		{"header", "simple", false, "blue", "blue,black,brown", "B,150,G,200,R,100"},
		{"header", "simple", true, "blue", "blue,black,brown", "B=150,G=200,R=100"},
		{"cookie", "form", false, "blue", "blue,black,brown", "B,150,G,200,R,100"},
	}
	type sample struct {
		in, want string
		value    any
	}
	var operations []operation
	samples := map[string]sample{}
	for _, test := range tests {
		add := func(kind string, schema object, value any, want string) {
			if want == "" {
				return
			}
			id := fmt.Sprintf("%s_%s_%t_%s", test.in, test.style, test.explode, kind)
			op := operation{id: id, method: "GET", path: "/" + id}
			op.parameters = []object{styled(test.in, "color", test.style, test.explode, schema)}
			if test.in == "path" {
				op.path += "/{color}"
			}
			operations = append(operations, op)
			samples[id] = sample{test.in, want, value}
		}
		add("text", aString, "blue", test.text)
		add("list", aList, colors, test.list)
		add("object", anRGB, mixture, test.object)
	}

	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := start(t, routes, nil, operations...)
		for id, sample := range samples {
			seen := s.send(t, id, object{"color": sample.value})
			equal(t, id, colorIn(t, seen, sample.in), sample.want)
		}
	})
}

func colorIn(t *testing.T, seen arrival, in string) string {
	switch in {
	case "path":
		return seen.variables["color"]
	case "header":
		return seen.Header.Get("color")
	case "cookie":
		cookie, err := seen.Cookie("color")
		if err != nil {
			t.Fatal(err)
		}
		return cookie.Value
	}
	query, err := url.QueryUnescape(seen.URL.Query().Encode())
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func TestEveryKindOfBody(t *testing.T) {
	posting := func(id, mediaType string, schema object) operation {
		return operation{id: id, method: "POST", path: "/" + id, body: bodyOf(mediaType, schema)}
	}
	aPatch := objectOf(object{"id": anInt, "note": object{"type": "string", "nullable": true}, "page": object{"default": 1}})
	operations := []operation{
		posting("json", "application/merge-patch+json", aPatch),
		posting("form", "application/x-www-form-urlencoded", objectOf(object{"note": aString, "tags": aList})),
		posting("multipart", "multipart/form-data", anUpload),
		posting("text", "text/markdown", aString),
		posting("binary", "application/octet-stream", aFile),
	}
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := start(t, routes, nil, operations...)

		seen := s.send(t, "json", object{"body": object{"id": int64(1<<53 + 1), "note": nil}})
		equal(t, "JSON", string(seen.body), `{"id":9007199254740993,"note":null}`)
		equal(t, "its type", seen.Header.Get("Content-Type"), "application/merge-patch+json")
		equal(t, "its length", seen.ContentLength, int64(len(seen.body)))

		seen = s.send(t, "form", object{"body": object{"note": awkward, "tags": colors}})
		equal(t, "a form's field", seen.PostFormValue("note"), awkward)
		equal(t, "a form's list", seen.PostForm["tags"], colors)

		seen = s.send(t, "multipart", object{"body": object{"note": awkward, "tags": colors, "meta": mixture, "file": notUTF8}})
		equal(t, "a part", seen.PostFormValue("note"), awkward)
		equal(t, "a list of parts", seen.PostForm["tags"], colors)
		equal(t, "a JSON part", seen.PostFormValue("meta"), `{"B":150,"G":200,"R":100}`)
		equal(t, "a file", uploaded(t, seen, "file"), notUTF8)

		equal(t, "text", string(s.send(t, "text", object{"body": awkward}).body), awkward)
		equal(t, "bytes", s.send(t, "binary", object{"body": notUTF8}).body, notUTF8)
		equal(t, "no body", string(s.send(t, "json", nil).body), "")
	})
}

func uploaded(t *testing.T, seen arrival, field string) []byte {
	t.Helper()
	file, _, err := seen.FormFile(field)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPrepareCanGiveARouteRealSlashes(t *testing.T) {
	opts := &fromhttp.Options{
		AllowSlash: func(fromhttp.Operation, string) bool { return true },
		Prepare: func(r *http.Request) error {
			r.URL.RawPath = ""
			return nil
		},
	}
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := start(t, routes, opts, operation{id: "read", method: "GET", path: "/files/{name...}"})
		const name = "my docs/100%/é.txt"
		equal(t, "the name", s.send(t, "read", object{"name": name}).variables["name"], name)
	})
}
