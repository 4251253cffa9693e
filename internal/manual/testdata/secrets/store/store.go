// Package store stands for the reader's database structs.
package store

type User struct{ Email, Bio, Password, PasswordHash string }

type Account struct {
	ID   int
	Name string
}
