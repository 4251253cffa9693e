package etcd

import (
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/internal/acceptance/caller"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

// These are results as a client sees them.
type (
	pair struct {
		Key, Value  []byte
		ModRevision string
	}
	rangeResult struct {
		Kvs   []pair
		Count string
	}
	txnResult struct {
		Succeeded bool
		Responses []struct {
			ResponseRange *rangeResult
			ResponseTxn   *txnResult
		}
	}
)

// A store is one client's part of etcd: the keys with its prefix.
type store struct {
	session *mcp.ClientSession
	direct  etcdserverpb.KVClient
	prefix  string
}

func (s store) key(name string) []byte { return []byte(s.prefix + name) }

func (s store) put(name, value string) object {
	return object{"key": s.key(name), "value": []byte(value)}
}

// held asks etcd itself for the value of a key, which is "" if there is none.
func (s store) held(t *testing.T, name string) string {
	t.Helper()
	found, err := s.direct.Range(t.Context(), &etcdserverpb.RangeRequest{Key: s.key(name)})
	if err != nil {
		t.Fatal(err)
	}
	if len(found.Kvs) == 0 {
		return ""
	}
	return string(found.Kvs[0].Value)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestEtcd(t *testing.T) {
	conn := startEtcd(t)
	services := []string{"etcdserverpb.KV", "etcdserverpb.Lease", "etcdserverpb.Maintenance"}
	endpoint := caller.Serve(t, fromgrpc.Conn(conn, services, &fromgrpc.Options{MaxMessages: 1}))

	for _, revision := range []string{mcproctest.Legacy, mcproctest.Modern} {
		t.Run(revision, func(t *testing.T) {
			s := store{caller.Connect(t, endpoint, revision, ""), etcdserverpb.NewKVClient(conn), revision + "/"}
			t.Run("Put and Range", s.putAndRange)
			t.Run("a nested Txn", s.nestedTxn)
			t.Run("a 64-bit lease id", s.lease)
			t.Run("a server stream", s.snapshot)
			t.Run("errors", s.errors)
		})
	}
}

func (s store) putAndRange(t *testing.T) {
	caller.Call[any](t, s.session, "KV_Put", s.put("planets/earth", "blue"))
	caller.Call[any](t, s.session, "KV_Put", s.put("planets/mars", "red\x00\xff"))
	equal(t, "what etcd holds", s.held(t, "planets/mars"), "red\x00\xff")

	got := caller.Call[rangeResult](t, s.session, "KV_Range", object{
		"key": s.key("planets/"), "rangeEnd": s.key("planets0"), "sortOrder": "descend", "limit": 1,
	})
	equal(t, "the count", got.Count, "2")
	if len(got.Kvs) != 1 {
		t.Fatalf("got %+v, want one pair", got)
	}
	equal(t, "the last key", got.Kvs[0].Key, s.key("planets/mars"))
	equal(t, "its value", string(got.Kvs[0].Value), "red\x00\xff")
}

func (s store) nestedTxn(t *testing.T) {
	caller.Call[any](t, s.session, "KV_Put", s.put("lock", "ada"))
	lock := caller.Call[rangeResult](t, s.session, "KV_Range", object{"key": s.key("lock")}).Kvs[0]

	// The outer comparison holds, and the inner one does not.
	inner := object{
		"compare": []object{{"key": s.key("lock"), "target": "VALUE", "result": "EQUAL", "value": []byte("grace")}},
		"success": []object{{"requestPut": s.put("inner", "success")}},
		"failure": []object{{"requestPut": s.put("inner", "failure")}, {"requestRange": object{"key": s.key("lock")}}},
	}
	got := caller.Call[txnResult](t, s.session, "KV_Txn", object{
		"compare": []object{{"key": s.key("lock"), "target": "MOD", "result": "EQUAL", "modRevision": lock.ModRevision}},
		"success": []object{{"requestTxn": inner}},
		"failure": []object{{"requestPut": s.put("outer", "failure")}},
	})
	equal(t, "the outer transaction succeeded", got.Succeeded, true)
	equal(t, "the outer branch", s.held(t, "outer"), "")
	equal(t, "the inner branch", s.held(t, "inner"), "failure")

	nested := got.Responses[0].ResponseTxn
	equal(t, "the inner transaction succeeded", nested.Succeeded, false)
	equal(t, "what it read", nested.Responses[1].ResponseRange.Kvs, []pair{lock})
}

func (s store) lease(t *testing.T) {
	const id = "9007199254740993" // no double holds it
	granted := caller.Call[struct{ ID string }](t, s.session, "Lease_LeaseGrant", object{"ID": id, "TTL": 600})
	equal(t, "the id", granted.ID, id)

	leased := s.put("leased", "soon gone")
	leased["lease"] = granted.ID
	caller.Call[any](t, s.session, "KV_Put", leased)
	equal(t, "while the lease lasts", s.held(t, "leased"), "soon gone")

	caller.Call[any](t, s.session, "Lease_LeaseRevoke", object{"ID": granted.ID})
	equal(t, "after it is revoked", s.held(t, "leased"), "")
}

// A snapshot is at least one part of the database, and then its hash.
func (s store) snapshot(t *testing.T) {
	got := caller.Call[struct {
		Items     []struct{ Blob []byte }
		Truncated bool
	}](t, s.session, "Maintenance_Snapshot", nil)
	if len(got.Items) != 1 || len(got.Items[0].Blob) == 0 || !got.Truncated {
		t.Errorf("got %d parts and truncated %t, want one that is not empty, and true", len(got.Items), got.Truncated)
	}
}

func (s store) errors(t *testing.T) {
	failures := []struct {
		tool string
		args object
		code mcproc.Code
		says string
	}{
		{"KV_Put", object{"value": []byte("v")}, mcproc.CodeBadRequest, "key is not provided"},
		{"KV_Put", object{"key": s.key("a"), "value": "bar"}, mcproc.CodeBadRequest, "base64"},
		{"Lease_LeaseRevoke", object{"ID": "1"}, mcproc.CodeNotFound, "lease not found"},
		{
			"KV_Txn", object{"success": []object{{"requestPut": s.put("a", "b"), "requestRange": object{"key": s.key("a")}}}},
			mcproc.CodeBadRequest, "requestRange",
		},
	}
	for _, want := range failures {
		text := caller.Refused(t, want.code, s.session, want.tool, want.args)
		if !strings.Contains(text, want.says) {
			t.Errorf("%s: the error lacks %q: %s", want.tool, want.says, text)
		}
	}
}
