package program

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// A Home is a temporary folder, and the account that runs programs in it. That
// is the test's own account, or nobody in place of root, which servers refuse.
type Home struct {
	Dir  string
	User string // the account's name

	t      testing.TB
	nobody *syscall.Credential // nil unless the test runs as root
}

// NewHome returns a Home that is removed when the test ends.
func NewHome(t testing.TB) *Home {
	t.Helper()
	dir, err := os.MkdirTemp("", "mcproc-") // only its owner may enter the parent of t.TempDir
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })

	if os.Geteuid() != 0 {
		account, err := user.Current()
		must(t, err)
		return &Home{Dir: dir, User: account.Username, t: t}
	}

	account, err := user.Lookup("nobody")
	must(t, err)
	uid, err := strconv.Atoi(account.Uid)
	must(t, err)
	gid, err := strconv.Atoi(account.Gid)
	must(t, err)
	must(t, os.Chown(dir, uid, gid))
	return &Home{Dir: dir, User: account.Username, t: t, nobody: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}

// Write makes a file that the account owns, and returns its path.
func (h *Home) Write(name string, content []byte, mode os.FileMode) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	must(h.t, os.WriteFile(path, content, mode))
	if h.nobody != nil {
		must(h.t, os.Chown(path, int(h.nobody.Uid), int(h.nobody.Gid)))
	}
	return path
}

// Reach returns a path by which the account can run a program that is one file.
// For nobody that is a copy, since the checkout may lie in a folder such as /root.
func (h *Home) Reach(program string) string {
	h.t.Helper()
	if h.nobody == nil {
		return program
	}
	content, err := os.ReadFile(program)
	must(h.t, err)
	return h.Write(filepath.Base(program), content, 0o700)
}

// Run runs a program to its end, and returns what it printed.
func (h *Home) Run(program string, args ...string) string {
	h.t.Helper()
	output, err := h.command(h.t.Context(), program, args).CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func (h *Home) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = h.Dir
	// No other variable is passed on, so none of the developer's settings applies.
	cmd.Env = []string{"HOME=" + h.Dir, "TMPDIR=" + h.Dir, "USER=" + h.User, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.nobody}
	endWithParent(cmd.SysProcAttr)
	return cmd
}
