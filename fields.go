package mcproc

import (
	"reflect"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/shape"
)

// Fields says which fields of the struct T travel, and which way, with no change
// to T. It is an [Option], and is usually set on the root [Group]:
//
//	mcproc.Fields[User]{Hide: []string{"PasswordHash"}, ReadOnly: []string{"ID"}}
//
// It holds wherever a T stands: by value or pointer, in lists, maps and
// interfaces, embedded, in error data and events, on every transport, and under a
// hand-written [Schema]. Several add up, and none can show what another hides.
//
// The names are those of Go fields, promoted ones too. The name of an embedded
// struct stands for all its fields. An unknown name is a load error. So is
// withholding a field of a T that marshals itself, or that lies inside a type that
// does; for a value that is first met in an interface, that is a masked error.
type Fields[T any] struct {
	_ [0]func()

	// Only, unless it is nil, hides every other field, also one that is added later.
	Only []string
	// Hide names fields that are neither taken nor sent. To a caller, such a key is
	// unknown.
	Hide []string
	// ReadOnly names fields that are sent and never taken, such as an id. Such a key
	// is dropped from an input, unless the procedure's path or URI template names it.
	ReadOnly []string
	// WriteOnly names fields that are taken and never sent, such as a password.
	WriteOnly []string
	// Optional names fields that a caller may leave out, if their rules allow that.
	Optional []string
	// Describe gives descriptions, which replace those of tags and doc comments.
	Describe map[string]string
}

func (f Fields[T]) apply(c *config) error {
	policy, err := shape.NewPolicy(reflect.TypeFor[T](), shape.FieldNames{
		Only:      f.Only,
		Hide:      f.Hide,
		ReadOnly:  f.ReadOnly,
		WriteOnly: f.WriteOnly,
		Optional:  f.Optional,
		Describe:  f.Describe,
	})
	if err != nil {
		return err
	}
	c.wireSettings = appended(c.wireSettings, codec.Adjust(policy.AddTo))
	return nil
}
