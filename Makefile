# ARGS goes to `yourcall serve` in `make run`, and to the benchmark in `make bench`.
ARGS ?=
PREFIX ?= $(HOME)/.local
COMMAND = go build -o bin/yourcall ./server/cmd/yourcall

.PHONY: run quick build install

run: quick ## serve the demo
	@bin/yourcall serve $(ARGS)

quick: ## write bin/yourcall, with the wasm compressed in a second and a third larger
	@go run ./wasm/build -quick
	@$(COMMAND)

build: ## write bin/yourcall, and fail if the wasm or the loader is over its size budget
	go run ./wasm/build
	$(COMMAND)

install: build ## copy the command to PREFIX/bin
	install -d $(PREFIX)/bin
	install bin/yourcall $(PREFIX)/bin/yourcall
