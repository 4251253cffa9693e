//go:build !linux

package program

import "syscall"

// endWithParent does nothing, as other systems lack Linux's signal for it.
func endWithParent(*syscall.SysProcAttr) {}
