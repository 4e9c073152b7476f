PYTHON ?= python3
BIN := .venv/bin
# An old generator on purpose: generated code needs a runtime at least as new as its generator,
# and bots' other dependencies often hold protobuf back. pyproject.toml has the matching bounds.
GENERATOR := grpcio-tools==1.66.2
GENERATED := sdk/python/hearts_sdk/_proto

.PHONY: install demo test lint proto proto-go proto-check bench

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv/generator/installed: Makefile
	$(PYTHON) -m venv .venv/generator
	.venv/generator/bin/python -m pip install --quiet $(GENERATOR)
	touch $@

demo: .venv/installed
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	$(BIN)/hearts ladder run random greedy heuristic --db "$$dir/demo.db" --games 192 --seed demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	for bot in sample_bots/*/; do $(BIN)/mypy "$$bot" || exit 1; done
	$(BIN)/lint-imports
	$(BIN)/buf lint proto

proto: .venv/generator/installed
	.venv/generator/bin/python -m grpc_tools.protoc -Iproto \
		--python_out=.venv/generator --pyi_out=.venv/generator hearts/v1/bot.proto
	cp .venv/generator/hearts/v1/bot_pb2.py* $(GENERATED)/

proto-go: .venv/generator/installed
	protoc -Iproto hearts/v1/bot.proto \
		--go_out=paths=source_relative,Mhearts/v1/bot.proto=bot/hearts/pb:.venv/generator
	cp .venv/generator/hearts/v1/bot.pb.go sdk/go/hearts/pb/

proto-check: proto
	git diff --exit-code -- $(GENERATED)

# Without its 140 dependencies, which its Hearts does not use.
.venv/peers/installed: Makefile
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet open-spiel==2.0.1 pokerkit==0.6.3 jsonschema requests
	.venv/peers/bin/pip install --quiet --no-deps kaggle-environments==1.33.3
	touch $@

bench: .venv/installed-dev .venv/peers/installed
	$(BIN)/python bench/features.py
	$(BIN)/python bench/first_rating.py
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	$(BIN)/python bench/site_ladder.py "$$dir/site" && \
	$(BIN)/python bench/site_pages.py "$$dir/site" --uploads 0 --pause 0 --seconds 20 && \
	$(BIN)/python bench/site_pages.py "$$dir/site"
