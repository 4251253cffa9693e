package main

import (
	"context"

	"example.com/shop/kit"
	"example.com/shop/staff"
	store "example.com/shop/store.v2"
	"github.com/mcproc/mcproc"
)

type none = struct{}

type input struct {
	Name string `json:"name"` // of the package
}

// plain is a function of package main.
func plain(context.Context, input) (none, error) { return none{}, nil }

// helped goes through a helper.
func helped(context.Context, none) (none, error) { return none{}, nil }

// held goes through a variable.
func held(context.Context, none) (none, error) { return none{}, nil }

// listed goes through a table.
func listed(context.Context, none) (none, error) { return none{}, nil }

// closed goes through a func literal.
func closed(context.Context, none) (none, error) { return none{}, nil }

// implemented fulfils a contract.
func implemented(context.Context, kit.Terms) (none, error) { return none{}, nil }

// swag godoc
//
//	@Summary		Show an account
//	@Description	get it by ID
//	@Router			/accounts/{id} [get]
func swag(context.Context, none) (none, error) { return none{}, nil }

type (
	shortage struct {
		Left int // how many are left
	}
	answer struct {
		Sure bool // whether to go on
	}
	money struct {
		Cents int // unreached
	}
	moneyWire struct {
		Amount string // a decimal
	}
	wrappedIn struct {
		Key string `json:"key"` // behind a wrapper
	}
)

// wrapped is unreached, as the run time sees only the wrapper.
func wrapped(context.Context, wrappedIn) (none, error) { return none{}, nil }

func logged[In, Out any](next func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) { return next(ctx, in) }
}

func localOne() mcproc.Node {
	type input struct {
		Name string `json:"first"` // of the first function
	}
	return mcproc.NewProcedure(func(context.Context, input) (none, error) { return none{}, nil })
}

func localTwo() mcproc.Node {
	type input struct {
		Name string `json:"name,omitempty"`
	}
	return mcproc.NewProcedure(func(context.Context, input) (none, error) { return none{}, nil })
}

type twin struct {
	Left int // of the package's twin
}

// twins has structs that differ only in their comments, which the run time cannot see.
func twins() mcproc.Node {
	outer := mcproc.NewFunc(func(twin) {}, nil)
	type twin struct {
		Left int // of the function's twin
	}
	return mcproc.Router{
		"outer": outer,
		"inner": mcproc.NewFunc(func(twin) {}, nil),
		"planet": mcproc.NewFunc(func(struct {
			ID int // of a planet
		}) {
		}, nil),
		"moon": mcproc.NewFunc(func(struct {
			ID int // of a moon
		}) {
		}, nil),
	}
}

// Inside a generic function, the compiler wraps a generic handler in a func literal.
func resource[T any](table *store.Table[T]) mcproc.Node {
	return mcproc.Router{"first": mcproc.NewProcedure(table.First), "zero": mcproc.NewProcedure(store.Zero[T])}
}

func newRouter() mcproc.Node {
	s := &store.Store{}
	var querier store.Querier = s
	var getter store.Getter[int] = &store.Table[int]{}
	variable := held
	local := func(fn any) mcproc.Node { return mcproc.NewFunc(fn, nil) }

	router := mcproc.Router{
		"plain":             mcproc.NewProcedure(plain, mcprocDocs, mcproc.ErrorType[shortage]{Code: mcproc.CodeConflict}),
		"swag":              mcproc.NewProcedure(swag),
		"pointer":           mcproc.NewProcedure(s.Pointer),
		"value":             mcproc.NewProcedure(s.Value),
		"promoted":          mcproc.NewProcedure(store.Outer{Store: s}.Promoted),
		"stream":            mcproc.NewProcedure(s.Watch),
		"interface":         mcproc.NewProcedure(querier.Write),
		"interfaceEmbedded": mcproc.NewProcedure(querier.Read),
		"interfaceField":    mcproc.NewProcedure(store.Holder{Querier: s}.Read),
		"interfaceGeneric":  mcproc.NewProcedure(getter.First),
		"genericFunc":       mcproc.NewProcedure(store.Echo[int]),
		"genericMethod":     mcproc.NewProcedure((&store.Table[int]{}).First),
		"genericHelper":     resource(&store.Table[store.Event]{}),
		"helped":            kit.Read(helped),
		"func":              kit.Func(s.Count, "item"),
		"recursive":         kit.Func(store.Walk, "tree", "unit"),
		"held":              mcproc.NewProcedure(variable),
		"closed":            local(closed),
		"implemented":       kit.Contract.Implement(implemented),
		"wrapped":           mcproc.NewProcedure(logged(wrapped)),
		"staff":             staff.Router(),
		"twins":             twins(),
		"localOne":          localOne(),
		"localTwo":          localTwo(),
		// A func literal has no comment, so this one is unreached.
		"literal": mcproc.NewProcedure(func(ctx context.Context, _ struct {
			Word string `json:"word"` // of an anonymous struct
		}) (none, error) {
			_, err := mcproc.Ask[answer](ctx, "sure", "Sure?")
			return none{}, err
		}),
	}
	for _, row := range []struct {
		name string
		fn   any
	}{{"listed", listed}} {
		router[row.name] = mcproc.NewFunc(row.fn, nil)
	}
	return mcproc.Group(router, mcprocDocs,
		mcproc.Convert(
			func(money) (moneyWire, error) { return moneyWire{}, nil },
			func(moneyWire) (money, error) { return money{}, nil }))
}
