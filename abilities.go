package mcproc

import (
	"context"
	"encoding/json"
)

// abilities is what a transport can do for a call, beyond sending its output.
//
// It is all that the core knows of a transport. A transport hands it over in
// Call.abilities, and Invoke puts it in the context, where [Ask], [Detach] and
// [Progress] find it. An endpoint that a handler invokes in turn finds it there too.
type abilities interface {
	// called returns the endpoint that the transport itself called.
	called() *Endpoint

	// canAsk reports whether the caller can put a question to its user.
	canAsk() bool
	// ask returns the answer to a question, ErrDeclined, or ErrInputRequired if
	// the user has yet to be asked.
	ask(ctx context.Context, q question) (json.RawMessage, error)
	// whyNotDetachable returns the error of a call that must become a task, and cannot.
	whyNotDetachable(ctx context.Context) error
	// detach returns that error, ErrDetached, or nil if the call is to go on here.
	detach(ctx context.Context) error
	// reportProgress tells the caller how far the call has come.
	reportProgress(ctx context.Context, done, total float64, message string)
	// completing returns the argument for which a KindComplete call wants
	// suggestions, and what has been typed of it.
	completing() (argument, prefix string, ok bool)

	// inputKey returns the key from under which the transport took Call.Input, or
	// "". The error says why it could take nothing from there.
	inputKey() (string, error)
	// resultLimit returns the most bytes that an output may take, or 0 for any number.
	resultLimit() int64
	// tooLarge returns the error for an output that is over that limit, or nil if the
	// call can do without it.
	tooLarge() error
	// beginStream says that what is sent from here on are events.
	beginStream()
	// hasEnough reports whether the stream may end here, as a success.
	hasEnough() bool
	// emptyStreamError returns nil if a stream may end with no event.
	emptyStreamError() error
	// takesAsItIs reports whether err has a meaning to the transport, and is not masked.
	takesAsItIs(err error) bool
}

// question is what [Ask] puts to the user.
type question struct {
	key string // tells the questions of one call apart
	// message is called only if the question must be put.
	message func() (string, error)
	// schema describes the answer as an input. A form shows as much of it as it can.
	schema json.RawMessage
}

// noAbilities is a transport that can only send, such as REST.
type noAbilities struct{}

func (noAbilities) called() *Endpoint { return nil }

func (noAbilities) resultLimit() int64 { return 0 }
func (noAbilities) tooLarge() error    { return nil }

func (noAbilities) ask(context.Context, question) (json.RawMessage, error) {
	return nil, errNobodyToAsk()
}

func (noAbilities) canAsk() bool                                             { return false }
func (noAbilities) whyNotDetachable(context.Context) error                   { return nil }
func (noAbilities) detach(context.Context) error                             { return nil }
func (noAbilities) reportProgress(context.Context, float64, float64, string) {}
func (noAbilities) completing() (string, string, bool)                       { return "", "", false }
func (noAbilities) inputKey() (string, error)                                { return "", nil }
func (noAbilities) hasEnough() bool                                          { return false }
func (noAbilities) beginStream()                                             {}
func (noAbilities) emptyStreamError() error                                  { return nil }
func (noAbilities) takesAsItIs(error) bool                                   { return false }

type abilitiesKey struct{}

// abilitiesIn returns the abilities of the transport that ctx stems from.
func abilitiesIn(ctx context.Context) abilities {
	if found, ok := ctx.Value(abilitiesKey{}).(abilities); ok {
		return found
	}
	return noAbilities{}
}

// transport returns the abilities of whoever made c. An interceptor may pass its
// call on to another endpoint, to which they do not belong.
func (c Call) transport() abilities {
	if c.abilities == nil || c.abilities.called() != c.Endpoint {
		return noAbilities{}
	}
	return c.abilities
}

// withAbilities returns the context in which c's handler finds what it can do.
func (c Call) withAbilities(ctx context.Context) context.Context {
	if c.abilities == nil {
		outer := abilitiesIn(ctx)
		if outer.called() == nil {
			return ctx
		}
		return context.WithValue(ctx, abilitiesKey{}, nested{outer})
	}
	if c.abilities.called() != c.Endpoint {
		return context.WithValue(ctx, abilitiesKey{}, nested{c.abilities})
	}
	return context.WithValue(ctx, abilitiesKey{}, c.abilities)
}

// nested is the abilities of an endpoint that another invokes. It runs inline, since to
// detach would run the outer handler again, after whatever that has done so far.
type nested struct{ abilities }

func (nested) detach(context.Context) error { return nil }
