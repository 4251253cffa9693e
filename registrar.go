package mcproc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/once"
	"github.com/mcproc/mcproc/internal/progress"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/task"
	"github.com/mcproc/mcproc/internal/weakset"
)

// defaultMaxResultBytes keeps a reply under the SDK's 16 MiB line on stdio.
const defaultMaxResultBytes = 15 << 20

// RegistrarOptions configure a [Registrar]. The zero value gives the defaults.
type RegistrarOptions struct {
	_ [0]func()

	// OptIn exposes only procedures that have their own [Tool], [Resource] or
	// [Prompt]. By default every procedure is a tool, unless it has only a
	// Resource or a Prompt.
	OptIn bool
	// Filter leaves out the endpoints for which it returns false. It runs at load;
	// to decide for each caller, use [Visible].
	Filter func(*Endpoint) bool
	// Interceptors run outside those of the tree.
	Interceptors []Interceptor
	// Context derives the context of every call and list, before anything else
	// runs. It is the place to find out who is calling. An error refuses the
	// request.
	Context func(context.Context, mcp.Request) (context.Context, error)
	// Logger gets warnings at load, and the errors that are hidden from callers.
	// The default is [slog.Default].
	Logger *slog.Logger
	// MaxResultBytes limits a result as it is encoded on the wire. A larger one is
	// PAYLOAD_TOO_LARGE. The default is 15 MiB.
	MaxResultBytes int64
	// StateKey signs the state of [Ask] and [Confirm]. Replicas must share it; use
	// 32 random bytes. The default is a random key for this registrar.
	StateKey []byte
	// Tasks says where the calls of a [Task] are kept. The default is this process's memory.
	Tasks *TaskOptions
	// Search lists a few tools that find and call the others, in place of them all.
	Search *Search
}

// A Registrar puts the procedures of a router tree on MCP servers. It is safe for
// concurrent use. Make one for the life of the process.
type Registrar struct {
	_        [0]func()
	opts     RegistrarOptions
	stateKey []byte
	catalog  *once.Success[*catalog]
	servers  *weakset.Set[mcp.Server]
}

// NewRegistrar returns a registrar for the tree under root, which is loaded on
// first use. opts may be nil.
func NewRegistrar(root Node, opts *RegistrarOptions) *Registrar {
	r := &Registrar{servers: new(weakset.Set[mcp.Server])}
	if opts != nil {
		r.opts = *opts
	}
	if r.opts.MaxResultBytes <= 0 {
		r.opts.MaxResultBytes = defaultMaxResultBytes
	}
	if r.opts.Tasks != nil {
		r.opts.Tasks = new(*r.opts.Tasks)
	}
	if r.opts.Search != nil {
		r.opts.Search = new(*r.opts.Search)
	}
	r.stateKey = []byte(cmp.Or(string(r.opts.StateKey), rand.Text()))
	root = Group(root, Use(r.opts.Interceptors...), LogTo(r.opts.Logger))
	r.catalog = once.New(func(ctx context.Context) (*catalog, error) { return loadCatalog(ctx, root, &r.opts) })
	return r
}

// Load loads the tree and reflects its types, unless that has already succeeded.
// Call it at start-up to fail early; [Registrar.Register] calls it too.
//
// The error lists every mistake, each with its router path and the fix. What is
// legal but known to break clients is logged as a warning.
func (r *Registrar) Load(ctx context.Context) error {
	_, err := r.catalog.Get(ctx)
	return err
}

// Register adds the tree's tools, resources and prompts to server. On error it
// adds nothing. It is cheap enough to call for each request, on a new server.
//
// ctx is the initial context: every call on that server sees its values. So a
// server that several users share takes [context.Background]. Its cancellation
// affects only loading.
func (r *Registrar) Register(server *mcp.Server, ctx context.Context) error { //nolint:revive // the server is the subject
	if server == nil || ctx == nil {
		return errors.New("mcproc: Register needs a server and a context, and got nil")
	}
	loaded, err := r.catalog.Get(ctx)
	if err != nil {
		return err
	}
	if !r.servers.Add(server) {
		return errors.New("mcproc: this registrar is already registered on this server, and a second context would reach " +
			"other users' calls; make a server for each request with NewPerRequestHandler, " +
			"or register once and use RegistrarOptions.Context")
	}
	reg := r.newRegistration(ctx, server, loaded)
	reg.offersTasks = reg.offerTasks(ctx)
	needed := reg.neededFor(ctx)
	// The middleware goes in first, so that nothing is listed that it has not seen.
	reg.filling.Begin(server, reg.middleware)
	defer reg.filling.End()

	reg.addTools(server, needed.tools)
	reg.addResources(server, needed.resources)
	reg.addPrompts(server, needed.prompts)
	return nil
}

// registration is a registrar on one server.
type registration struct {
	opts     *RegistrarOptions
	stateKey []byte
	catalog  *catalog
	initial  context.Context
	server   *mcp.Server
	filling  sdk.Filling

	offersTasks bool // the server takes the methods of the tasks extension
	// candidates is not nil on a server that is made for one search, and has only these to find.
	candidates []*tool

	// uncheckAnswers adds middleware that only questions to older clients need.
	uncheckAnswers sync.Once

	// next is the server's handler as it was before this registration.
	next mcp.MethodHandler
}

func (r *Registrar) newRegistration(ctx context.Context, server *mcp.Server, loaded *catalog) *registration {
	return &registration{
		opts:     &r.opts,
		stateKey: r.stateKey,
		catalog:  loaded,
		initial:  context.WithoutCancel(ctx),
		server:   server,
	}
}

func (reg *registration) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	reg.next = next
	return sdk.FollowRequest(reg.handle)
}

// handle answers the requests for which the SDK has no hook of its own.
func (reg *registration) handle(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
	switch request := request.(type) {
	case *mcp.ListToolsRequest:
		return reg.listTools(reg.noteRequest(ctx, request), request)
	case *mcp.CallToolRequest:
		if caller := reg.catalog.callerNamed(request.Params.Name); caller != nil {
			return reg.callThrough(ctx, method, caller, request)
		}
		return reg.passCall(ctx, method, request)
	case *mcp.ServerRequest[*task.Params]:
		return reg.serveTask(ctx, method, request)
	case *mcp.ListResourcesRequest:
		return resourceList.serve(ctx, reg, request)
	case *mcp.ListResourceTemplatesRequest:
		return templateList.serve(ctx, reg, request)
	case *mcp.ListPromptsRequest:
		return reg.listPrompts(ctx, request)
	case *mcp.ReadResourceRequest:
		return reg.readAnySpelling(ctx, method, request)
	case *mcp.CompleteRequest:
		return reg.complete(ctx, request)
	case *mcp.SubscribeRequest:
		return reg.subscribe(ctx, method, request)
	case *mcp.UnsubscribeRequest:
		return reg.unsubscribe(ctx, method, request)
	case *mcp.SubscriptionsListenRequest:
		return reg.listen(ctx, method, request)
	}
	result, err := reg.next(progress.AcrossRuns(ctx, request), method, request)
	reg.advertiseCompletion(result)
	reg.advertiseTasks(result)
	return result, err
}
