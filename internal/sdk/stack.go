package sdk

// GrowStack takes the goroutine's stack to the size that a call needs, in one
// step. The SDK starts a goroutine for each request, and growing its stack twice
// from deep inside costs more than checking the arguments.
//
// If the SDK came to reuse its goroutines, this would do nothing.
func GrowStack() { largeFrame(false) }

// largeFrame has its room reserved on entry, but does not pay to clear it.
//
//go:noinline
func largeFrame(use bool) {
	if use {
		var room [8 << 10]byte
		keep(room[:])
	}
}

//go:noinline
func keep([]byte) {}
