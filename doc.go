// Package mcproc turns a service's ordinary handlers into MCP tools, resources
// and prompts, on the official Go SDK.
//
// MCP, the Model Context Protocol, is how an AI application (the host) uses a service.
// A tool is a function that the model may call. A resource is a document that the host
// reads by its URI, and a prompt is a message template that the user picks.
//
// # Procedures and routers
//
// A handler is a func(context.Context, In) (Out, error). [NewProcedure] joins it
// with options, and a [Router] names it:
//
//	router := mcproc.Router{"planet": mcproc.Router{
//		"list": mcproc.NewProcedure(planets.List, mcproc.Meta{Method: "GET", Summary: "List planets"}),
//	}}
//
// [Meta] describes a procedure once, for every transport. [Tool], [Resource] and
// [Prompt] say how MCP shows it. [Group] applies options to a whole branch.
//
// Code of another shape needs no wrapper. [NewFunc] takes any function, package
// fromhttp an http.Handler, and the module fromgrpc a gRPC or Connect service.
//
// # Serving
//
// A [Registrar] loads the tree once, and puts it on any number of servers:
//
//	server := mcp.NewServer(&mcp.Implementation{Name: "planets", Version: "1.0.0"}, nil)
//	registrar := mcproc.NewRegistrar(router, nil)
//	if err := registrar.Register(server, context.Background()); err != nil {
//		log.Fatal(err) // it lists every mistake in the router
//	}
//	http.Handle("/mcp", authenticate(mcproc.NewHandler(server, nil)))
//
// That serves the tool planet_list. [NewHandler] suits most services.
// [NewSessionHandler] also lets older clients be asked questions, and
// [NewPerRequestHandler] makes a server for each request. The server runs on the SDK's
// own transports too, such as stdio. The packages openapi and rpc serve the same tree
// as REST and RPC.
//
// # Schemas and arguments
//
// A client learns what a tool takes and returns from JSON Schemas. These come from
// In and Out as encoding/json sees them, with rules from validate tags and
// descriptions from jsonschema tags:
//
//	type Query struct {
//		Limit int `json:"limit,omitempty" validate:"omitempty,max=100" jsonschema:"How many to list"`
//	}
//
// An input is checked against its schema and its rules. Two things are only hints:
// the keyword format, and the schema of a type with its own UnmarshalJSON.
//
// Options do the rest, with no change to the structs. [Fields] keeps a secret from
// being sent, or an id from being set. A [TagDialect] reads the tags of Gin, swag or
// Huma, [Docs] reads doc comments, and [Enum] lists a type's values. [Convert] gives a
// type another form, [Schema] replaces a schema, and [Validation] adjusts the checks.
//
// Arguments are coerced where that is unambiguous: "5" is 5. Bad input never
// reaches the handler, and the caller is told what to send instead.
//
// # A call
//
// Each call passes, in order, the Context function of [RegistrarOptions],
// [Visible], [RequireScopes], each [Interceptor], the input check, [Confirm] and
// the handler. There it may report [Progress] or [Ask] the user a question.
//
// An [*Error] is shown to the caller, and an [ErrorType] declares one. Over MCP, so
// is the SDK's *jsonrpc.Error if it is not wrapped. Any other error, or a panic in
// the handler, is logged and reaches the caller as INTERNAL_SERVER_ERROR, without its
// text. A panic on a goroutine that the handler starts still ends the process.
//
// # Who calls
//
// This package authenticates nobody. Your HTTP middleware does, and names the caller:
//
//	ctx := mcproc.WithScopes(mcproc.WithUser(r.Context(), user.ID), user.Scopes...)
//	next.ServeHTTP(w, r.WithContext(ctx))
//
// Handlers see the values of that context. [RequireScopes] and [Visible] guard a
// procedure or a whole [Group].
//
// # Long calls, large catalogs and views
//
// [Task] moves a call that takes minutes to a worker. [Search] lets a model find tools
// in place of reading them all, and [Select] and [Collect] keep results small. [App]
// gives a tool a web page that shows its result.
//
// # Other packages
//
// Package mcproctest calls tools from a test, through a real client. Package intercept
// has timeouts, logs and rate limits, and otelmcproc has traces and metrics. The module
// rivertasks keeps tasks in SQLite or Postgres.
package mcproc
