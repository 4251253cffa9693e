GOLANGCI_LINT_VERSION := v2.15.0
NEXT_GO := go1.27.0
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5

MODULE := github.com/mcproc/mcproc
MODULES := . fromgrpc rivertasks cmd/mcprocdoc examples internal/bench internal/openapicheck
# These import large third-party modules or run real servers, so they are tested without the race detector.
HEAVY_MODULES := internal/acceptance internal/census internal/dialectcheck internal/routercheck
TOOLS := $(CURDIR)/.tools
LINTER := $(TOOLS)/$(GOLANGCI_LINT_VERSION)/golangci-lint
APIDIFF := $(TOOLS)/$(APIDIFF_VERSION)/apidiff
NODE_MODULES := internal/conformance/node_modules/.package-lock.json
VIEW_MODULES := internal/viewcheck/node_modules/.package-lock.json

.PHONY: help run view test next lint api conformance interop install-check view-check acceptance bench stress fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' Makefile

run: ## Start the planets example; pass flags as ARGS='-addr 127.0.0.1:9000'
	go build -C examples -o "$(TOOLS)/planets" ./planets
	@exec "$(TOOLS)/planets" $(ARGS)

view: $(VIEW_MODULES) ## Serve a host that shows the example's view, or yours with ARGS='--url URL' (needs Node 22 or later)
	@exec node internal/viewcheck/serve.mjs $(ARGS)

test: ## Test every module, with the race detector
	@set -e; for module in $(MODULES); do go test -C $$module -race ./...; done
	go test -run '^TestCost' . # these count allocations, which the race detector makes random

next: ## Test the root module with GOEXPERIMENT=jsonv2, and vet it with the next Go
	GOEXPERIMENT=jsonv2 go test -vet=off ./...
	GOTOOLCHAIN=$(NEXT_GO) go vet ./...

lint: $(LINTER) $(APIDIFF) ## Vet and lint every module; refuse a stale generated file, or a break in the API
	@set -e; for module in $(MODULES) $(HEAVY_MODULES); do echo "lint $$module"; go vet -C $$module ./...; (cd $$module && "$(LINTER)" run); done
	go tool -C examples/planets mcprocdoc -check
	@breaks=$$("$(APIDIFF)" -m -incompatible testdata/api.export $(MODULE) 2>&1 | grep -v '^Ignoring internal'); \
		test -z "$$breaks" || { echo "The API no longer serves released programs:"; echo "$$breaks"; exit 1; }

api: lint ## Record additions to the API in testdata/api.export
	GOFLAGS=-trimpath "$(APIDIFF)" -m -w testdata/api.export $(MODULE)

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

stress: ## Abuse two replicas on loopback with 100,000 calls
	go test ./internal/stress -v -count=1 -timeout 20m -calls 100000 -clients 200

FUZZ_TARGETS := .:FuzzArguments .:FuzzHandWrittenSchemas ./openapi:FuzzQuery ./rpc:FuzzBody ./fromhttp:FuzzRequest \
	./fromhttp/internal/spec:FuzzRead ./internal/uribind:FuzzURITemplate
FUZZ_TIME := 2m

fuzz: ## Run each fuzz target for FUZZ_TIME
	@set -e; for target in $(FUZZ_TARGETS); do \
		go test $${target%:*} -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s; done

$(LINTER):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(APIDIFF):
	GOBIN="$(@D)" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci
