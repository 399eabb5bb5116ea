# ARGS goes to `yourcall serve` in `make run`, to the benchmark, and to `go test`.
ARGS ?=
PREFIX ?= $(HOME)/.local
export PATH := $(CURDIR)/.cache/tools/bin:$(PATH)
# A cached finding holds the path of the checkout that it was found in, so checkouts cannot share this cache.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
# A plain `go build` embeds the committed widget. With this flag it embeds the one just built.
FRESH = -overlay $(CURDIR)/.cache/widget/overlay.json
COMMAND = go build $(FRESH) -o bin/yourcall ./server/cmd/yourcall
TEST = YOURCALL_BIN=$(CURDIR)/bin/yourcall go test $(FRESH) -count=1 -timeout 60m
# NO_BROWSER is the packages whose tests need no browser.
NO_BROWSER = $(shell go list ./... | grep -v /e2e)
# NO_GOROUTINES is those of them that start no goroutine, and that the race detector slows tenfold.
NO_GOROUTINES = $(filter %/describe %/words %/machine %/view %/markdown,$(NO_BROWSER))
# `make check RACE=-race` runs the others with that detector, which needs a C compiler.
RACE ?=
# GO_TESTS is the packages that `make test` runs before the browser tests.
GO_TESTS = $(NO_BROWSER)
TAGS = reader,install,real
# REAL is the packages that have tests behind the build tag real.
REAL = $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir=node_modules '^//go:build.*real' ./app ./e2e ./server)))

.PHONY: run quick build widget install dist check test test-install test-reader test-real lint bench

run: quick ## serve the demo
	@bin/yourcall serve $(ARGS)

quick: ## write bin/yourcall, with the wasm compressed in a second and a quarter larger
	@go run ./wasm/build -quick
	@$(COMMAND)

build: ## write bin/yourcall, and fail if the wasm or the loader is over its size budget
	go run ./wasm/build
	$(COMMAND)

widget: ## write the committed widget, which the Go module and an npm install from git carry
	go run ./wasm/build -committed

install: build ## copy the command to PREFIX/bin
	install -d $(PREFIX)/bin
	install bin/yourcall $(PREFIX)/bin/yourcall

dist: build ## write the npm package and a release archive to dist/
	go run ./wasm/dist

check: ## run the tests that need no browser, with fewer seeded runs
	@go test -short -timeout 60m $(RACE) $(ARGS) $(filter-out $(if $(RACE),$(NO_GOROUTINES)),$(NO_BROWSER))

test: quick ## run the Go and browser tests
	@.ci/install browsers frameworks ollama postgres
	@$(TEST) $(ARGS) $(GO_TESTS)
	$(TEST) -p 1 -parallel 6 $(ARGS) ./e2e/...

test-install: quick ## install the last commit in each of the five ways, and use it
	@.ci/install browsers
	$(TEST) -tags install -run TestInstalls $(ARGS) ./e2e/examples

test-reader: quick ## run the tests that listen to Orca
	@.ci/install browsers reader
	$(TEST) -tags reader $(ARGS) ./e2e/reader

test-real: quick ## run the tests that are too slow or too large for make test, such as those against llama.cpp
	@.ci/install browsers chatlibs ollama postgres reader real
	$(TEST) -tags real -p 1 -parallel 6 $(ARGS) $(REAL) ./app/internal/linktest
	$(TEST) -tags reader,real -run 'AtEachLevel|EveryShortValue|EveryPage' $(ARGS) ./e2e/reader

lint:
	@.ci/install linters
	go vet -tags $(TAGS) ./...
	golangci-lint run --build-tags $(TAGS) ./...
	GOOS=js GOARCH=wasm golangci-lint run ./app/... ./wasm ./examples/go-app/...
	npx eslint .
	npx tsc

bench: build ## measure the widget beside its peers
	go run ./e2e/bench $(ARGS)
