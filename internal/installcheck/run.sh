#!/usr/bin/env bash
# Installs the checkout's last commit as a user does: with go get, from a git URL,
# into new modules elsewhere. Each runs a program from testdata.
set -euo pipefail

root=github.com/mcproc/mcproc

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Go finds a commit only through a branch or a tag, and wants its whole history. A
# checkout may be detached or shallow, so its files are committed afresh.
git init --quiet --initial-branch main "$work/origin"
git -C "$(git -C "$here" rev-parse --show-toplevel)" archive HEAD | tar -x -C "$work/origin"
git -C "$work/origin" add --all --force
git -C "$work/origin" -c user.name=check -c user.email=check@example.com -c commit.gpgsign=false \
  commit --quiet --no-verify --message "Install check"
commit=$(git -C "$work/origin" rev-parse HEAD)

setting=${GIT_CONFIG_COUNT:-0}
export "GIT_CONFIG_KEY_$setting=url.file://$work/origin.insteadOf"
export "GIT_CONFIG_VALUE_$setting=https://$root"
export GIT_CONFIG_COUNT=$((setting + 1))
export GOPRIVATE=$root GOWORK=off

# A module cache of its own keeps this passing commit out of the real one, which
# still serves the dependencies that it has. With -trimpath, their builds are cached.
GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
GOFLAGS="$(go env GOFLAGS) -modcacherw -trimpath"
export GOPROXY GOFLAGS GOMODCACHE=$work/modules

# new_module NAME MODULE... enters a new module, which has the program testdata/NAME
# and requires the modules.
new_module() {
  local name=$1
  shift
  cp -R "$here/testdata/$name" "$work/$name"
  cd "$work/$name"
  go mod init "example.com/$name"
  go get "${@/%/@$commit}"
}

# prints TEXT... runs the program, and fails unless it prints each text.
prints() {
  local printed want
  printed=$(go run .)
  for want in "$@"; do
    if [[ $printed != *"$want"* ]]; then
      echo "$PWD did not print $want: $printed" >&2
      exit 1
    fi
  done
}

new_module native "$root"
go get -tool "$root/cmd/mcprocdoc@$commit"
go mod tidy
go generate
go tool mcprocdoc -check
prints '"description":"Welcomes a guest."' '"description":"What the guest is called."'
if grep -E 'grpc|protobuf|genproto|riverqueue|pgx|sqlite' go.mod go.sum; then
  echo "A user of the root module alone must not inherit those modules." >&2
  exit 1
fi
echo "ok: the root and mcprocdoc install from a git URL, with no gRPC or River, and tools/list has the doc comments"

new_module grpc "$root" "$root/fromgrpc"
go mod tidy
prints '"username":"Hello, Ada"'
echo "ok: fromgrpc installs from a git URL, and a gRPC method answers as a tool"

new_module river "$root" "$root/rivertasks"
go mod tidy
prints 'Built in a worker for ada'
echo "ok: rivertasks installs from a git URL, and a long call runs as a task in SQLite"
