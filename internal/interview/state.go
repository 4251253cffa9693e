package interview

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

// lifetime is how long a user has to answer.
const lifetime = 10 * time.Minute

// The reasons for which state is refused.
var (
	ErrForged  = errors.New("the request state was not issued for this call, these arguments and this user")
	ErrExpired = errors.New("the request state has expired")
)

// state is the questions of a call so far. It is signed, not encrypted.
type state struct {
	Expires int64    `json:"expires"` // Unix seconds
	Asked   []string `json:"asked"`

	// Answers holds null for a question that was declined.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

// signer makes tokens that open only with the same key, for the same call.
type signer struct {
	key  []byte
	call []string
}

func (s signer) seal(contents state) (string, error) {
	data, err := json.Marshal(contents)
	if err != nil {
		return "", err
	}
	payload := base64.RawURLEncoding.EncodeToString(data)
	return payload + "." + s.signature(payload), nil
}

func (s signer) open(token string) (state, error) {
	payload, signature, _ := strings.Cut(token, ".")
	if !hmac.Equal([]byte(signature), []byte(s.signature(payload))) {
		return state{}, ErrForged
	}
	data, err := base64.RawURLEncoding.DecodeString(payload)
	if err != nil {
		return state{}, ErrForged
	}
	var contents state
	if json.Unmarshal(data, &contents) != nil {
		return state{}, ErrForged
	}
	if time.Now().Unix() > contents.Expires {
		return state{}, ErrExpired
	}
	return contents, nil
}

func (s signer) signature(payload string) string {
	mac := hmac.New(sha256.New, s.key)
	for _, part := range append([]string{"mcproc state 1", payload}, s.call...) {
		// Lengths keep the end of one part from passing as the start of the next.
		mac.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		mac.Write([]byte(part))
	}
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
