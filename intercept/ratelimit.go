package intercept

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcproc/mcproc"
)

// RateLimit allows each key n calls at once, and n more in every period per. A
// nil key function puts all calls under one key. The limit is this process's own.
//
// A call over the limit is TOO_MANY_REQUESTS. When to retry is in its message, in
// its data as {"retryAfterSeconds": 3}, and in a Retry-After header. Keys that
// have been idle for two periods are forgotten. If n or per is not positive, every
// call is refused.
func RateLimit(n int, per time.Duration, key func(context.Context, mcproc.Call) string) mcproc.Interceptor {
	limiters := &limiters{n: n, per: per}
	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		if n <= 0 || per <= 0 {
			return mcproc.NewError(mcproc.CodeTooManyRequests, "No calls are allowed")
		}
		var who string
		if key != nil {
			who = key(ctx, call)
		}
		wait, ok := limiters.take(who)
		if ok {
			return next(ctx, call)
		}
		seconds := max(1, int(math.Ceil(wait.Seconds())))
		call.ResponseHeader.Set("Retry-After", strconv.Itoa(seconds))
		return &mcproc.Error{
			Code:    mcproc.CodeTooManyRequests,
			Message: fmt.Sprintf("Too many requests. Retry in %v.", time.Duration(seconds)*time.Second),
			Data:    map[string]any{"retryAfterSeconds": seconds},
		}
	}
}

// limiters keeps keys in two generations, each at least a period long. A key in
// the one that is dropped has a full bucket, so forgetting it changes nothing.
type limiters struct {
	n   int
	per time.Duration

	mu            sync.Mutex
	recent, older map[string]*rate.Limiter
	turned        time.Time
}

func (l *limiters) take(key string) (wait time.Duration, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if age := now.Sub(l.turned); age >= l.per {
		if l.older = l.recent; age-l.per >= l.per {
			l.older = nil
		}
		l.recent, l.turned = map[string]*rate.Limiter{}, now
	}
	limiter := l.recent[key]
	if limiter == nil {
		if limiter = l.older[key]; limiter == nil {
			limiter = rate.NewLimiter(rate.Limit(float64(l.n)/l.per.Seconds()), l.n)
		}
		l.recent[key] = limiter
	}
	if limiter.AllowN(now, 1) {
		return 0, true
	}
	return time.Duration((1 - limiter.TokensAt(now)) * float64(l.per) / float64(l.n)), false
}
