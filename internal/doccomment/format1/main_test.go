package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

func TestFormat1KeepsItsMeaning(t *testing.T) {
	want := map[string][]string{
		"greet": {"A function.", "Of package main."},
		"local": {"Of a local type."},
		"put":   {"A method.", "Of a generic struct.", "Of an anonymous struct.", `\"open\", \"paid\"`, "-1, 7", "0.5"},
	}
	session := mcproctest.Connect(t, mcproc.NewRegistrar(newRouter(), nil), nil)
	listed := map[string]string{}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		encoded, err := json.Marshal(tool)
		if err != nil {
			t.Fatal(err)
		}
		listed[tool.Name] = string(encoded)
	}
	for name, parts := range want {
		for _, part := range parts {
			if !strings.Contains(listed[name], part) {
				t.Errorf("%s lacks %s: %s", name, part, listed[name])
			}
		}
	}
}
