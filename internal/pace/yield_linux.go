package pace

import "golang.org/x/sys/unix"

// yieldCore lets the threads that wait for this core run. It returns at once if there are none.
func yieldCore() { unix.SyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
