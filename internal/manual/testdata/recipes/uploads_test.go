package page

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

func wantPut(t *testing.T, url string, size, status int) {
	t.Helper()
	request, err := http.NewRequest("PUT", url, bytes.NewReader(make([]byte, size)))
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != status {
		t.Errorf("a PUT of %d bytes to %s got %s, want %d", size, url, response.Status, status)
	}
}

func TestAnUploadURL(t *testing.T) {
	baseURL = listen(t, routes(mcproc.NewHandler(newServer(t, router), nil)))
	owner := connect(t, asUser("owner", baseURL+"/mcp"), mcproctest.Modern, nil)
	other := connect(t, asUser("other", baseURL+"/mcp"), mcproctest.Legacy, nil)
	upload, err := mcproctest.Call[Upload](t, owner, "upload_start", nil)
	must(t, err)
	importAs := func(session *mcp.ClientSession) (Document, error) {
		return mcproctest.Call[Document](t, session, "document_import", UploadRef{ID: upload.ID})
	}

	wantPut(t, strings.Replace(upload.URL, "expires=", "expires=9", 1), 1, http.StatusForbidden)
	wantPut(t, strings.Replace(upload.URL, "/uploads/", "/uploads/0", 1), 1, http.StatusForbidden)
	wantPut(t, upload.URL, maxFileBytes+1, http.StatusRequestEntityTooLarge)
	_, err = importAs(owner)
	wantCode(t, err, mcproc.CodeNotFound)

	wantPut(t, upload.URL, maxFileBytes, http.StatusCreated)
	wantPut(t, upload.URL, 1, http.StatusConflict)
	_, err = importAs(other)
	wantCode(t, err, mcproc.CodeNotFound)
	if document, err := importAs(owner); err != nil || document.Bytes != maxFileBytes {
		t.Errorf("got %+v, %v; want the whole file", document, err)
	}

	past := strconv.FormatInt(time.Now().Add(-time.Minute).Unix(), 10)
	wantPut(t, baseURL+"/uploads/old?expires="+past+"&signature="+sign("old", past), 1, http.StatusForbidden)
}

// mockFileHost answers all of fileClient's requests in memory, and records their URLs.
func mockFileHost() (requested *[]string) {
	mux := http.NewServeMux()
	mux.HandleFunc("/fits", func(w http.ResponseWriter, _ *http.Request) { w.Write(make([]byte, maxFileBytes)) })
	mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { w.Write(make([]byte, maxFileBytes+1)) })
	mux.Handle("/moved", http.RedirectHandler("https://other.example.com/fits", http.StatusFound))
	requested = new([]string)
	fileClient.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		*requested = append(*requested, r.URL.String())
		reply := httptest.NewRecorder()
		mux.ServeHTTP(reply, r)
		return reply.Result(), nil
	})
	return requested
}

func TestFetchingAURL(t *testing.T) {
	requested := mockFileHost()
	session := mcproctest.Connect(t, mcproc.NewRegistrar(router, nil), nil)
	fetch := func(url string) (Document, error) {
		return mcproctest.Call[Document](t, session, "document_import_link", Link{URL: url})
	}

	for _, url := range []string{
		"http://files.example.com/fits",
		"https://other.example.com/fits",
		"https://files.example.com:8443/fits",
		"https://files.example.com.example.net/fits",
		"https://files.example.com@other.example.com/fits",
		"://",
	} {
		_, err := fetch(url)
		wantCode(t, err, mcproc.CodeBadRequest)
	}

	const host = "https://files.example.com"
	if document, err := fetch(host + "/fits"); err != nil || document.Bytes != maxFileBytes {
		t.Errorf("got %+v, %v; want the whole file", document, err)
	}
	_, err := fetch(host + "/large")
	wantCode(t, err, mcproc.CodePayloadTooLarge)
	_, err = fetch(host + "/moved")
	wantCode(t, err, mcproc.CodeBadGateway)

	if want := []string{host + "/fits", host + "/large", host + "/moved"}; !slices.Equal(*requested, want) {
		t.Errorf("the server requested %v, want %v", *requested, want)
	}
}
