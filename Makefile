PYTHON ?= python3
FILE ?= race4qg_hf/passages/lighthouse.txt
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export FILE

.PHONY: quiz test test-all lint bench checkpoints

quiz: .venv/installed
	@$(BIN)/race4qg quiz -- "$$FILE"

test: lint
	$(BIN)/pytest

test-all: test
	$(BIN)/pytest -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# RACE is its archive, its folder or a Hub id. docs/speed.md lists the SECTIONS and each SIZE.
bench: .venv/installed-dev
	@$(BIN)/python -m benchmarks.speed $(SECTIONS) $(if $(RACE),--race "$(RACE)") $(if $(SIZE),--size $(SIZE))

# Copy race4qg_hf/models into the bundled checkpoints, and write their cards and model_cards/.
checkpoints: .venv/installed
	$(BIN)/python -m race4qg_hf.hub.bundling

.venv/installed: setup.cfg constraints.txt
	@echo "Installing race4qg into .venv; the first time takes a few minutes." >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(INSTALL) torch >&2
	@$(INSTALL) --editable . >&2
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[dev,meteor,web]"
	@touch $@
