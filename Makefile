# ARGS goes to `yourcall serve` in `make run`, to the benchmark, and to `go test`.
ARGS ?=
PREFIX ?= $(HOME)/.local
export PATH := $(CURDIR)/.cache/tools/bin:$(PATH)
COMMAND = go build -o bin/yourcall ./server/cmd/yourcall
TEST = YOURCALL_BIN=$(CURDIR)/bin/yourcall go test -count=1 -timeout 60m
TAGS = reader,install,real
# REAL is the packages that have tests behind the build tag real.
REAL = $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir=node_modules '^//go:build.*real' ./app ./e2e ./server)))

.PHONY: run quick build install dist test test-reader test-real lint budget bench

run: quick ## serve the demo
	@bin/yourcall serve $(ARGS)

quick: ## write bin/yourcall, with the wasm compressed in a second and a quarter larger
	@go run ./wasm/build -quick
	@$(COMMAND)

build: ## write bin/yourcall, and fail if the wasm or the loader is over its size budget
	go run ./wasm/build
	$(COMMAND)

install: build ## copy the command to PREFIX/bin
	install -d $(PREFIX)/bin
	install bin/yourcall $(PREFIX)/bin/yourcall

dist: build ## write the npm package and a release archive to dist/
	go run ./wasm/dist

test: quick ## run the Go and browser tests
	@.ci/install browsers
	$(TEST) $(ARGS) $$(go list ./... | grep -v /e2e)
	$(TEST) -p 1 -parallel 6 $(ARGS) ./e2e/...

test-reader: quick ## run the tests that listen to Orca
	@.ci/install browsers reader
	$(TEST) -tags reader $(ARGS) ./e2e/reader

test-real: quick ## run the tests that are too slow or too large for make test, such as those against LangGraph
	@.ci/install browsers real
	$(TEST) -tags real -p 1 -parallel 6 $(ARGS) $(REAL)

lint:
	@.ci/install linters
	go vet -tags $(TAGS) ./...
	golangci-lint run --build-tags $(TAGS) ./...
	GOOS=js GOARCH=wasm golangci-lint run ./app/... ./wasm ./examples/go-app/...
	npx eslint .
	npx tsc

budget: ## check the size budgets, and leave the files that tests use alone
	go run ./wasm/build -out .cache/budget

bench: build ## measure the widget beside its peers
	go run ./e2e/bench $(ARGS)
