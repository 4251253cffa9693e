#!/usr/bin/env bash
# Installs the checkout's last commit as a user does: with go get, from a git URL,
# into a new module elsewhere. Then it generates doc comments and lists the tools.
set -euo pipefail

root=github.com/mcproc/mcproc
libraries=("$root") # every module that users import
tools=("$root/cmd/mcprocdoc")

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

mkdir "$work/service"
cp "$here"/testdata/*.go "$work/service"
cd "$work/service"
go mod init example.com/service
go get "${libraries[@]/%/@$commit}"
go get -tool "${tools[@]/%/@$commit}"
go mod tidy
go generate
go tool mcprocdoc -check
go build "${libraries[@]}"

listed=$(go run .)
for want in '"description":"Welcomes a guest."' '"description":"What the guest is called."'; do
  if [[ $listed != *"$want"* ]]; then
    echo "tools/list lacks $want: $listed" >&2
    exit 1
  fi
done
echo "ok: installed from a git URL, and tools/list has the doc comments"
