package sdk

import (
	"context"
	"errors"
	"path"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	protocolPackage = reflect.TypeFor[mcp.Server]().PkgPath()
	modulePrefix    = path.Dir(protocolPackage) + "/"
)

// IsProtocolType reports whether the SDK's package mcp declares t.
func IsProtocolType(t reflect.Type) bool { return t.PkgPath() == protocolPackage }

// OwnsKey reports whether a context key is one of the SDK's. By these it routes
// replies and logs to a request, so they must never be taken from another one.
// The keys are private, and can be known only by the package of their type.
func OwnsKey(key any) bool {
	t := reflect.TypeOf(key)
	return t != nil && strings.HasPrefix(t.PkgPath(), modulePrefix)
}

// TokenKey is the SDK's private context key for the caller's token. Each call
// must see the token of its own request, and the SDK has no way to set one. So
// the key is learnt by watching the SDK ask for it.
var TokenKey = func() any {
	spy := &keySpy{Context: context.Background()}
	auth.TokenInfoFromContext(spy)
	return spy.asked
}()

type keySpy struct {
	context.Context
	asked any
}

func (s *keySpy) Value(key any) any {
	s.asked = key
	return nil
}

// CheckKeys returns an error if [TokenKey] or [OwnsKey] does not fit the SDK that
// the program was built with. Nothing may be served then.
func CheckKeys() error { return checkTokenKey(TokenKey) }

func checkTokenKey(key any) error {
	token := new(auth.TokenInfo)
	if OwnsKey(key) && auth.TokenInfoFromContext(context.WithValue(context.Background(), key, token)) == token {
		return nil
	}
	return errors.New("mcproc: this version of the MCP SDK keeps tokens in a way that mcproc does not know, " +
		"so callers could not be kept apart; upgrade mcproc, or go back to the SDK version in its go.mod")
}

// OverHTTP reports whether a message came in an HTTP request.
func OverHTTP(extra *mcp.RequestExtra) bool {
	return extra != nil && (extra.Header != nil || extra.TokenInfo != nil)
}

// TokenValue returns the value of [TokenKey] for a message. With no token that
// is an untyped nil, as a context gives for a key that it lacks.
func TokenValue(extra *mcp.RequestExtra) any {
	if extra.TokenInfo == nil {
		return nil
	}
	return extra.TokenInfo
}
