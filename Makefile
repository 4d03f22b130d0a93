PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
OLD_HUBS := .cache/hubs/3.6.0/ready .cache/hubs/3.9.0/ready
SCRIPT_TOOLS := typescript@7.1.2 @biomejs/biome@2.6.11
NODE_BIN := .cache/node/node_modules/.bin

# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint old-hubs bench soak constraints

demo: .venv/hub
	$(BIN)/mempalace-gateway demo $(ARGS)

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: .venv/dev .cache/node/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE_BIN)/tsc
	$(NODE_BIN)/biome ci --error-on-warnings

# With these installed, `make test` runs the route tests against them too.
old-hubs: $(OLD_HUBS)

bench: .venv/dev
	$(BIN)/python -m benchmarks.bench $(ARGS)

soak: .venv/dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

constraints:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or later is needed. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/hub: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the gateway and MemPalace. This takes a minute or two, once."
	$(PIP) --constraint constraints.txt --editable '.[hub]'
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --constraint constraints.txt --editable '.[hub,dev]'
	@touch $@ .venv/hub

.cache/hubs/%/ready: constraints.txt | .venv/dev
	$(BIN)/python -m venv --clear --without-pip $(@D)
	grep -v '^mempalace==' constraints.txt > $(@D)/constraints.txt
	$(BIN)/uv pip install --quiet --python $(@D) --constraint $(@D)/constraints.txt \
		mempalace==$* rapidfuzz
	@touch $@

.cache/node/ready: Makefile
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix $(@D) $(SCRIPT_TOOLS)
	@touch $@
