package page

import (
	"context"
	"crypto/rand"
)

var stateKey = []byte(rand.Text())

type planStore struct{}

var plans planStore

func (planStore) IsPaid(user string) bool { return user == "paying" }

func search(context.Context, struct{}) (string, error)   { return "found", nil }
func export(context.Context, struct{}) (string, error)   { return "exported", nil }
func forecast(context.Context, struct{}) (string, error) { return "sunny", nil }
