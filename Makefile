PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup
OLD_HUBS := $(foreach version,3.6.0 3.9.0 3.10.0,.cache/hubs/$(version)/ready)
NODE_TOOLS := typescript@7.1.2 @biomejs/biome@2.6.11 axe-core@4.14.1
NODE_BIN := .cache/node/node_modules/.bin

.PHONY: demo test test-slow test-thorough lint old-hubs test-tools seeds bench relevance soak constraints

demo: .venv/hub
	$(BIN)/mempalace-gateway demo $(ARGS)

test: .venv/dev
	$(PYTEST) -m 'not slow and not thorough' $(ARGS)

# Most end-to-end tests, older cores, restarts, installs, proxies, databases and the browser.
test-slow: .venv/dev
	$(PYTEST) -m 'slow and not thorough' $(ARGS)

# The costliest checks, and others on more cores and inputs than CI has time for.
test-thorough: .venv/dev old-hubs .cache/hubs/milvus/ready
	$(PYTEST) -m thorough $(ARGS)

lint: .venv/dev .cache/node/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE_BIN)/tsc
	$(NODE_BIN)/biome ci --error-on-warnings

# Without these, the tests that need an older core are skipped.
old-hubs: $(OLD_HUBS)

# Without these, the tests of the examples and of the explorer's accessibility are skipped.
test-tools: .cache/examples/ready .cache/node/ready

# The tests would make these palaces themselves. CI makes them while other things install.
seeds: .venv/dev
	$(BIN)/python -m tests.support.seed_cache

bench: .venv/dev
	$(BIN)/python -m benchmarks.bench $(ARGS)

relevance: .venv/dev
	$(if $(SETS),,$(error Name a folder of sets: make relevance SETS=DIR))
	$(BIN)/python -m benchmarks.relevance "$(SETS)" $(ARGS)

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
	@echo "Installing the gateway and MemPalace. This takes a few minutes, once."
	$(PIP) --constraint constraints.txt --editable '.[hub]'
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --python .venv --constraint constraints.txt --editable '.[hub,dev]'
	@touch $@ .venv/hub

# Another core, with the packages that the gateway would bring into its environment.
.cache/hubs/%/ready: CORE = mempalace==$*
.cache/hubs/milvus/ready: CORE = --extra hub 'mempalace[milvus]'
.cache/hubs/%/ready: pyproject.toml constraints.txt | .venv/dev
	$(BIN)/python -m venv --clear --without-pip $(@D)
	grep -v '^mempalace==' constraints.txt > $(@D)/constraints.txt
	$(BIN)/uv pip install --quiet --python $(@D) --constraint $(@D)/constraints.txt \
		--requirements pyproject.toml $(CORE)
	@touch $@

# The examples' generators need other versions of typer and TypeScript than ours.
.cache/examples/ready: examples/python/requirements.txt examples/typescript/package.json | .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)/python
	$(BIN)/uv pip install --quiet --python $(@D)/python --requirements $<
	mkdir -p $(@D)/node && cp examples/typescript/package.json $(@D)/node
	npm install --silent --no-package-lock --ignore-scripts --prefix $(@D)/node
	@touch $@

.cache/node/ready: Makefile
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix $(@D) $(NODE_TOOLS)
	@touch $@
