# Needs only make and Python 3.11 or later. Pass options like this: make run ARGS="--port 9000"
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
INSTALLED := .venv/.installed
# Like pip, trust the machine's own certificate authorities.
UV := UV_SYSTEM_CERTS=1 $(BIN)/uv
LOCK := $(UV) pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --quiet

.PHONY: run test lint format messages lock install

run: $(INSTALLED)
	@exec $(BIN)/daybook serve $(ARGS)

test: $(INSTALLED)
	$(BIN)/python -m tests.support.fetch
	$(BIN)/pytest $(or $(ARGS),--numprocesses auto --maxprocesses 4 --dist loadfile)

lint: $(INSTALLED)
	@# Starting from the lock keeps its pins, so only a change to pyproject.toml makes a difference.
	cp requirements.txt .venv/requirements.txt
	$(LOCK) --output-file .venv/requirements.txt
	@diff -u requirements.txt .venv/requirements.txt || { echo 'requirements.txt is out of date: run `make lock`.'; exit 1; }
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/daybook makemigrations --check --dry-run
	$(BIN)/mypy

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Needs GNU gettext. Run it again after translating config/locale/*/LC_MESSAGES/django.po.
messages: $(INSTALLED)
	$(BIN)/daybook makemessages --all --no-location --no-wrap --no-obsolete -i tests -i client -i benchmarks -i docs
	$(BIN)/daybook compilemessages -i .venv

# To take newer releases: make lock ARGS=--upgrade
lock: $(BIN)/uv
	$(LOCK) --output-file requirements.txt $(ARGS)

install: $(INSTALLED)

$(BIN)/uv:
	@test -n "$(PYTHON)" || { echo "Daybook needs Python 3.11 or later; name one with PYTHON=."; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt uv

$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/uv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	@touch $@
