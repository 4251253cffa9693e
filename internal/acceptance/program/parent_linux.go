package program

import "syscall"

// endWithParent ends a program when the test's process ends with no clean-up, as
// it does at a timeout.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
