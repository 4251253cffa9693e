package mcproc

import (
	"context"
	"reflect"

	"github.com/mcproc/mcproc/internal/task"
)

// EchoOf returns a procedure for a type made at run time, which generics cannot
// name. It returns its input, after showing it to seen if that is not nil.
func EchoOf(t reflect.Type, seen func(reflect.Value), opts ...Option) Node {
	p := NewContract[any, any](opts...)
	p.core.in, p.core.out = t, t
	p.core.run = func(_ context.Context, in any) (any, error) {
		value := reflect.ValueOf(in).Elem()
		if seen != nil {
			seen(value)
		}
		return value.Interface(), nil
	}
	return p
}

// ReturningValue returns a procedure whose output has a type made at run time.
func ReturningValue(out reflect.Value, opts ...Option) Node {
	p := NewContract[struct{}, any](opts...)
	p.core.out = out.Type()
	p.core.run = func(context.Context, any) (any, error) { return out.Interface(), nil }
	return p
}

// NewMemoryEngine returns the engine that a registrar has by default, as a user's would be.
func NewMemoryEngine(run func(ctx context.Context, id string) error) TaskEngine {
	// Like any engine of a user's, it hands its workers nothing of the caller's context.
	return memoryEngine{task.NewMemory(task.MemoryLimit, func(_ context.Context, id string) error {
		return run(context.Background(), id)
	})}
}

type memoryEngine struct{ memory *task.Memory }

func (m memoryEngine) Create(ctx context.Context, record TaskRecord, limit int) (bool, error) {
	return m.memory.Create(ctx, record.internal(), limit)
}

func (m memoryEngine) Get(ctx context.Context, id string) (TaskRecord, bool, error) {
	record, found, err := m.memory.Get(ctx, id)
	return publicRecord(record), found, err
}

func (m memoryEngine) Update(ctx context.Context, record TaskRecord) (bool, error) {
	return m.memory.Update(ctx, record.internal())
}
