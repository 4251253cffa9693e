// Package mcproc turns a service's ordinary handlers into MCP tools, resources
// and prompts, on the official Go SDK.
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
// # Serving
//
// A [Registrar] loads the tree once, and puts it on any number of servers:
//
//	registrar := mcproc.NewRegistrar(router, nil)
//	err := registrar.Register(server, ctx) // adds the tool planet_list
//
// Run the server on any of the SDK's transports. For HTTP, [NewHandler],
// [NewSessionHandler] and [NewPerRequestHandler] add safe defaults. The packages
// openapi and rpc serve the same tree as REST and RPC, through [Endpoints].
//
// # Schemas and arguments
//
// Schemas come from In and Out as encoding/json sees them, with rules from
// validate tags and prose from jsonschema tags. What is advertised is what is
// enforced, and what is returned fits what is advertised. [Convert], [Schema] and
// [Validation] cover the rest, with no change to the structs.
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
// An [*Error] is shown to the caller, and an [ErrorType] declares one. Any other
// error, and any panic, is logged and reaches the caller as
// INTERNAL_SERVER_ERROR, without its text.
package mcproc
