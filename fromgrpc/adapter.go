package fromgrpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

const (
	defaultMaxMessages      = 100
	defaultMaxResponseBytes = 16 << 20
)

// adapter is what all the methods of one router share.
type adapter struct {
	Options
	types     *registry.Registry
	transport transport
	forwarded []string // Headers, with its default
}

// lazily builds a node when the tree loads, so that mistakes are reported there.
func lazily(opts *Options, build func(context.Context, *adapter) (mcproc.Node, error)) mcproc.Node {
	settings := *cmp.Or(opts, &Options{})
	if settings.MaxMessages <= 0 {
		settings.MaxMessages = defaultMaxMessages
	}
	if settings.MaxResponseBytes <= 0 {
		settings.MaxResponseBytes = defaultMaxResponseBytes
	}
	return mcproc.Lazy(func(ctx context.Context) (mcproc.Node, error) {
		types, err := registry.New(settings.Descriptors, settings.ProtoNames)
		if err != nil {
			return nil, fmt.Errorf("fromgrpc: %w", err)
		}
		a := &adapter{Options: settings, types: types, forwarded: settings.Headers}
		if a.forwarded == nil {
			a.forwarded = []string{"Authorization"}
		}
		node, err := build(ctx, a)
		if err != nil {
			return nil, fmt.Errorf("fromgrpc: %w", err)
		}
		return node, nil
	})
}

// named returns a router of services by their names. connect sets the transport.
func named(names []string, opts *Options, connect func(*adapter) error) mcproc.Node {
	names = slices.Clone(names)
	return lazily(opts, func(ctx context.Context, a *adapter) (mcproc.Node, error) {
		mistakes := []error{connect(a)}
		if len(names) == 0 {
			mistakes = append(mistakes, errors.New(`no service is named; give full names, such as "shop.v1.Orders"`))
		}
		var services []protoreflect.ServiceDescriptor
		for _, name := range names {
			service, err := a.types.Service(name)
			mistakes = append(mistakes, err)
			if err == nil && !slices.Contains(services, service) {
				services = append(services, service)
			}
		}
		if err := errors.Join(mistakes...); err != nil {
			return nil, err
		}
		return a.router(ctx, services), nil
	})
}

func isInfrastructure(service string) bool {
	return slices.ContainsFunc([]string{"grpc.health.", "grpc.reflection.", "grpc.channelz."}, func(prefix string) bool {
		return strings.HasPrefix(service, prefix)
	})
}

func (a *adapter) keeps(method protoreflect.MethodDescriptor) bool {
	return a.Filter == nil || a.Filter(method)
}

func (a *adapter) router(ctx context.Context, services []protoreflect.ServiceDescriptor) mcproc.Router {
	namesakes := map[protoreflect.Name]int{}
	for _, service := range services {
		namesakes[service.Name()]++
	}
	router := mcproc.Router{}
	for _, service := range services {
		key := string(service.Name())
		if namesakes[service.Name()] > 1 { // as v1 and v2 of one service are
			key = strings.ReplaceAll(string(service.FullName()), ".", "_")
		}
		router[key] = a.serviceRouter(ctx, service)
	}
	return router
}

func (a *adapter) serviceRouter(ctx context.Context, service protoreflect.ServiceDescriptor) mcproc.Router {
	router := mcproc.Router{}
	for i := range service.Methods().Len() {
		descriptor := service.Methods().Get(i)
		if !a.keeps(descriptor) {
			continue
		}
		if descriptor.IsStreamingClient() {
			mcproc.LoadLogger(ctx).WarnContext(ctx, "fromgrpc: a method is left out, since its client streams; "+
				"to silence this, leave it out with Filter", "method", descriptor.FullName())
			continue
		}
		m := &method{
			adapter:    a,
			descriptor: descriptor,
			in:         a.types.NewMessage(descriptor.Input()).ProtoReflect().Type(),
			out:        a.types.NewMessage(descriptor.Output()).ProtoReflect().Type(),
		}
		router[string(descriptor.Name())] = m.procedure(nil)
	}
	return router
}
