# Each target sets up .venv by itself. It needs Python 3.11 or later, and git.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-hosts test-windows dev lint docs

demo: .venv/has-base
	@rm -rf .demo && $(BIN)/guardian init --demo .demo >/dev/null
	@# The sample has faults on purpose, so exit code 1 is the right one.
	@$(BIN)/guardian -C .demo check || [ $$? -eq 1 ]
	@echo; echo "Try more: . $(BIN)/activate; cd .demo; guardian recover"

test: .venv/has-test
	$(BIN)/pytest -q -n auto

# Installs seven real hosts into .hosts, and drives them with a scripted model. Needs Linux and micromamba.
test-hosts: .venv/has-test
	tests/hosts/install .hosts
	tests/hosts/run .hosts

# Runs the README's commands and the tests in TESTS under Wine, with Windows builds of Python and git, which
# are kept in WINDOWS. Needs Debian 12 and micromamba.
WINDOWS ?= .windows
test-windows: .venv/has-base
	tests/windows/install $(WINDOWS)
	tests/windows/run $(WINDOWS) $(TESTS)

# Also installs what the tests of search, the graph and the pre-commit framework need.
dev: .venv/has-dev

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/mypy --strict src --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --strict src --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

docs: .venv/has-base
	$(BIN)/python docs/generate.py
	$(BIN)/python docs/picture.py

# Needs Chromium on the PATH, or Playwright's own.
docs/status.png: .venv/has-test $(wildcard templates/status/*)
	$(BIN)/python docs/status_picture.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
