GOLANGCI_LINT_VERSION := v2.15.0
ACTIONLINT_VERSION := v1.7.12
NEXT_GO := go1.27.0
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5

# Every folder with a go.mod, so that a new module is tested and linted from its first day.
GO_MODS := $(shell find . \( -name testdata -o -name node_modules -o -name '.?*' \) -prune -o -name go.mod -print)
ALL_MODULES := $(sort $(patsubst ./%,%,$(GO_MODS:/go.mod=)))
# These import large third-party modules or run real servers. `make acceptance` tests them, without the race detector.
HEAVY_MODULES := internal/acceptance internal/census internal/dialectcheck internal/openapicheck internal/routercheck
MODULES := $(filter-out $(HEAVY_MODULES),$(ALL_MODULES))
# Users import these, so each has a record of its API.
PUBLIC_MODULES := $(filter-out cmd/% examples examples/% internal/%,$(ALL_MODULES))

TOOLS := $(CURDIR)/.tools
LINTER := $(TOOLS)/$(GOLANGCI_LINT_VERSION)/golangci-lint
ACTIONLINT := $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/actionlint
APIDIFF := $(TOOLS)/$(APIDIFF_VERSION)/apidiff
NODE_MODULES := internal/conformance/node_modules/.package-lock.json
VIEW_MODULES := internal/viewcheck/node_modules/.package-lock.json

.PHONY: help run view test next newest lint api conformance interop install-check view-check acceptance bench stress fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' Makefile

run: ## Start the planets example; pass flags as ARGS='-addr 127.0.0.1:9000'
	go build -C examples -o "$(TOOLS)/planets" ./planets
	@exec "$(TOOLS)/planets" $(ARGS)

view: $(VIEW_MODULES) ## Serve a host that shows the example's view, or yours with ARGS='--url URL' (needs Node 22 or later)
	@exec node internal/viewcheck/serve.mjs $(ARGS)

test: ## Test every module but the heavy ones of acceptance, with the race detector
	@# Some tests build programs, whose sources Go's cache of results does not track.
	@set -e; for module in $(MODULES); do go test -C $$module -race -count=1 -timeout 30m ./...; done
	go test -run '^TestCost' . # these count allocations, which the race detector makes random

next: ## Test the root module with GOEXPERIMENT=jsonv2, and vet it with the next Go
	GOEXPERIMENT=jsonv2 go test -vet=off ./...
	GOTOOLCHAIN=$(NEXT_GO) go vet ./...

newest: ## Test a copy of the checkout with the newest MCP SDK and validator; MODULES=. tests the root alone
	.ci/newest $(MODULES)

lint: $(LINTER) $(ACTIONLINT) $(APIDIFF) ## Lint the modules and workflows; refuse a stale generated file or API record
	@set -e; for module in $(ALL_MODULES); do echo "lint $$module"; go vet -C $$module ./...; (cd $$module && "$(LINTER)" run); done
	"$(ACTIONLINT)" .github/workflows/*.yml
	go tool -C examples/planets mcprocdoc -check
	APIDIFF="$(APIDIFF)" .ci/api check $(PUBLIC_MODULES)

api: $(APIDIFF) ## Record additions to the API of each module that users import; refuse a break
	APIDIFF="$(APIDIFF)" .ci/api record $(PUBLIC_MODULES)

conformance: $(NODE_MODULES) ## Run the official MCP suite (needs Node 22 or later)
	node internal/conformance/conformance.mjs

interop: $(NODE_MODULES) ## Call the examples with the TypeScript clients (needs Node 22 or later)
	node --test internal/conformance/*.test.mjs

install-check: ## Install the last commit from a git URL, as a user does, and use it
	internal/installcheck/run.sh

view-check: $(VIEW_MODULES) ## Test the example's view in a browser (needs Node 22 or later, and Chromium)
	node --test internal/viewcheck/*.test.mjs

acceptance: install-check view-check ## Test against real third-party modules and programs (also needs micromamba and git)
	@set -e; for module in $(HEAVY_MODULES); do go test -C $$module ./...; done

bench: ## Measure against the SDK's AddTool and mcp-go
	go run -C internal/bench . $(ARGS)

stress: ## Make a million calls to replicas on loopback; ARGS='-calls 10000' makes fewer
	go test -C internal/stress . -v -count=1 -timeout 60m -calls 1000000 -clients 200 $(ARGS)

FUZZ_TARGETS := .:FuzzArguments .:FuzzHandWrittenSchemas ./openapi:FuzzQuery ./rpc:FuzzBody ./fromhttp:FuzzRequest \
	./fromhttp/internal/spec:FuzzRead ./internal/uribind:FuzzURITemplate ./internal/rank:FuzzName \
	./fromgrpc/internal/input:FuzzDecode
FUZZ_TIME := 2m

fuzz: ## Run each fuzz target for FUZZ_TIME
	@set -e; for target in $(FUZZ_TARGETS); do \
		go test -C $${target%:*} . -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s; done

$(LINTER):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(ACTIONLINT):
	GOBIN="$(@D)" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

$(APIDIFF):
	GOBIN="$(@D)" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci
