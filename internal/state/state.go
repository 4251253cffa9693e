// Package state signs what a client carries between the rounds of one call.
package state

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Lifetime is how long a user has to answer.
const Lifetime = 10 * time.Minute

// The reasons for which state is refused.
var (
	ErrForged  = errors.New("the request state was not issued for this call, these arguments and this user")
	ErrExpired = errors.New("the request state has expired")
)

// State is the questions of a call so far. It is signed, not encrypted.
type State struct {
	Expires int64    `json:"expires"` // Unix seconds
	Asked   []string `json:"asked"`

	// Answers holds null for a question that was declined.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

// Seal returns s as a token that opens only with the same key and binding.
func Seal(key []byte, binding []string, s State) (string, error) {
	data, err := json.Marshal(s)
	payload := base64.RawURLEncoding.EncodeToString(data)
	return payload + "." + signature(key, binding, payload), err
}

// Open verifies a token from [Seal].
func Open(key []byte, binding []string, token string) (State, error) {
	payload, signed, _ := strings.Cut(token, ".")
	if !hmac.Equal([]byte(signed), []byte(signature(key, binding, payload))) {
		return State{}, ErrForged
	}
	var s State
	if data, err := base64.RawURLEncoding.DecodeString(payload); err != nil || json.Unmarshal(data, &s) != nil {
		return State{}, ErrForged
	}
	if time.Now().Unix() > s.Expires {
		return State{}, ErrExpired
	}
	return s, nil
}

func signature(key []byte, binding []string, payload string) string {
	mac := hmac.New(sha256.New, key)
	for _, part := range append([]string{"mcproc state 1", payload}, binding...) {
		// Lengths keep the end of one part from passing as the start of the next.
		mac.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		mac.Write([]byte(part))
	}
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
