package intercept

import (
	"context"
	"crypto/sha256"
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
// call is refused. A [mcproc.Task] is charged at its admission, and not for its run.
func RateLimit(n int, per time.Duration, key func(context.Context, mcproc.Call) string) mcproc.Interceptor {
	limiters := &limiters{n: n, per: per}
	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		if call.Kind == mcproc.KindTask {
			return next(ctx, call)
		}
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
		// Retry-After takes whole seconds, and a caller that comes early is refused again.
		seconds := max(1, int(math.Ceil(wait.Seconds())))
		call.ResponseHeader.Set("Retry-After", strconv.Itoa(seconds))
		return &mcproc.Error{
			Code:    mcproc.CodeTooManyRequests,
			Message: fmt.Sprintf("Too many requests. Retry in %v.", time.Duration(seconds)*time.Second),
			Data:    map[string]any{"retryAfterSeconds": seconds},
		}
	}
}

// digest stands for a key, which may be a caller's text of any length.
type digest = [sha256.Size]byte

// limiters keeps keys in two generations, each at least a period long. A key in
// the one that is dropped has a full bucket, so forgetting it changes nothing.
type limiters struct {
	n   int
	per time.Duration

	mu      sync.Mutex
	recent  map[digest]*rate.Limiter
	older   map[digest]*rate.Limiter
	rotated time.Time // when recent began
}

// take spends one of key's calls. If it has none left, take says how long it
// must wait for one.
func (l *limiters) take(key string) (wait time.Duration, ok bool) {
	hashed := sha256.Sum256([]byte(key))
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.rotate(now)
	limiter := l.limiterOf(hashed)
	if limiter.AllowN(now, 1) {
		return 0, true
	}
	missing := 1 - limiter.TokensAt(now)
	return time.Duration(missing * float64(l.per) / float64(l.n)), false
}

// rotate starts a new generation, if the recent one is a period old.
func (l *limiters) rotate(now time.Time) {
	age := now.Sub(l.rotated)
	if age < l.per {
		return
	}
	l.older = l.recent
	// After two periods its keys are idle too. 2*l.per could overflow.
	if age-l.per >= l.per {
		l.older = nil
	}
	l.recent = map[digest]*rate.Limiter{}
	l.rotated = now
}

// limiterOf returns key's limiter, which is then in the recent generation.
func (l *limiters) limiterOf(key digest) *rate.Limiter {
	if limiter := l.recent[key]; limiter != nil {
		return limiter
	}
	limiter := l.older[key]
	if limiter == nil {
		perSecond := float64(l.n) / l.per.Seconds()
		limiter = rate.NewLimiter(rate.Limit(perSecond), l.n)
	}
	l.recent[key] = limiter
	return limiter
}
