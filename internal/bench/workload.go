package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// Only mcproc reads the validate tags; the peers check types and required keys.
type (
	query struct {
		Text   string   `json:"text" validate:"required,max=200"`
		Limit  int      `json:"limit" validate:"min=1,max=100"`
		Offset int      `json:"offset,omitempty" validate:"min=0"`
		Order  string   `json:"order" validate:"oneof=asc desc"`
		Tags   []string `json:"tags,omitempty" validate:"max=10"`
		Exact  bool     `json:"exact,omitempty"`
	}
	row struct {
		ID     int     `json:"id"`
		Name   string  `json:"name" validate:"required"`
		Score  float64 `json:"score" validate:"min=0"`
		Active bool    `json:"active"`
	}
	table struct {
		Rows []row `json:"rows" validate:"dive"`
	}
	count struct {
		Rows int `json:"rows"`
	}
)

const queryJSON = `{"text":"gas giants","limit":20,"offset":40,"order":"asc","tags":["solar","outer"],"exact":true}`

func newTable(rows int) table {
	t := table{Rows: make([]row, rows)}
	for i := range t.Rows {
		t.Rows[i] = row{ID: i + 1, Name: fmt.Sprint("Planet number ", i), Score: float64(i) + 0.25, Active: i%2 == 0}
	}
	return t
}

var twentyRows = newTable(20)

func search(context.Context, query) (table, error) { return twentyRows, nil }

func store(_ context.Context, in table) (count, error) { return count{len(in.Rows)}, nil }

func toolName(i int) string { return fmt.Sprint("search_", i) }

func encode(v any) string {
	data, err := json.Marshal(v)
	check(err)
	return string(data)
}

// message is one request, and text that its reply must hold.
type message struct {
	revision  string
	method    string
	tool      string
	arguments string // JSON
	task      string // an id, for the methods of the tasks extension
	extension bool   // whether the client declares that extension
	wants     string
}

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

func searchCall(revision string) message {
	return message{
		revision:  revision,
		method:    "tools/call",
		tool:      toolName(0),
		arguments: queryJSON,
		wants:     `"name":"Planet number 19"`,
	}
}

func storeCall(rows int) message {
	return message{
		revision:  legacy,
		method:    "tools/call",
		tool:      "store",
		arguments: encode(newTable(rows)),
		wants:     fmt.Sprintf(`"structuredContent":{"rows":%d}`, rows),
	}
}

// modernMeta is what each request carries where there is no handshake.
func (m message) modernMeta() string {
	capabilities := `{}`
	if m.extension {
		capabilities = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
	}
	return `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modern + `",` +
		`"io.modelcontextprotocol/clientCapabilities":` + capabilities + `}`
}

func (m message) body() string {
	var params []string
	if m.tool != "" {
		params = append(params, fmt.Sprintf(`"name":%q,"arguments":%s`, m.tool, m.arguments))
	}
	if m.task != "" {
		params = append(params, fmt.Sprintf(`"taskId":%q`, m.task))
	}
	if m.revision == modern {
		params = append(params, m.modernMeta())
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, m.method, strings.Join(params, ","))
}
