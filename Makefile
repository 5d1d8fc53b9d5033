PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
export PYTHON
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: demo test test-local test-aws quick lint bench lock install dev test-tools infra deploy image-check

demo: install
	@mkdir -p out
	$(BIN)/pagekiln render examples/invoice/invoice.html.j2 examples/invoice/data.json -o out/invoice.pdf

test: dev
	@$(MAKE) --no-print-directory --jobs=3 --output-sync=target --assume-old=dev lint test-local test-aws

ON_EACH_CORE := $(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=loadfile --no-loadscope-reorder
test-local: dev
	$(ON_EACH_CORE) -m "not aws" $(ARGS)

# In one process, since these share .build and one deployed stack, which changes the environment.
test-aws: dev
	$(BIN)/pytest -m aws $(ARGS)

QUICK := convert/test_paper.py sign/test_signing.py service/test_templates.py \
	interfaces/test_library.py interfaces/test_help.py render formats net batch/test_rows.py manual
quick: dev
	$(ON_EACH_CORE) -m "not slow and not aws" $(addprefix tests/,$(QUICK))

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	test -z "$$(gofmt -l src tests)"
	$(BIN)/mypy
	node_modules/.bin/biome ci
	node_modules/.bin/tsc
	$(BIN)/lint-imports

image-check: dev
	scripts/build-image
	$(BIN)/pytest --capture=no tests/aws/image_check.py tests/interfaces/image_check.py

bench: dev
	$(BIN)/python -m bench.$(or $(OF),targets) $(ARGS)

install:
	@$(PYTHON) -V >/dev/null || { echo "pagekiln needs Python $(file < .python-version); set PYTHON to its path." >&2; exit 1; }
	@scripts/system-packages
	@! command -v micromamba >/dev/null || scripts/conda-tools go 'go-nocgo>=1.24'
	@$(MAKE) --no-print-directory .venv/installed
	@$(BIN)/python -c 'from pagekiln.convert.launch import find_chromium; exit(not find_chromium())' \
		|| $(BIN)/playwright install --with-deps chromium-headless-shell

dev: install
	@scripts/system-packages test
	@scripts/conda-tools go 'go-nocgo>=1.24'
	@scripts/conda-tools npm 'nodejs>=26'
	@$(MAKE) --no-print-directory --silent --jobs=3 test-tools .venv/dev-installed node_modules/.package-lock.json

test-tools:
	@scripts/conda-tools verapdf verapdf=1.31.79
	@$(MAKE) --no-print-directory .venv/emulator/installed

infra: .venv/infra-installed

deploy: infra node_modules/.package-lock.json
	@$(BIN)/python -m infra.deploy $(ARGS)

.venv/infra-installed: requirements/infra.txt .venv/installed
	$(BIN)/pip install --quiet --require-hashes -r requirements/infra.txt
	@touch $@

.venv/installed: requirements/run.txt pyproject.toml package-lock.json scripts/build_hook.py \
		$(wildcard src/pagekiln/render/engines/go/*) $(shell find src/pagekiln/convert/page -type f)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements/run.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

.venv/dev-installed: requirements/dev.txt
	$(BIN)/pip install --quiet --require-hashes -r requirements/dev.txt
	@touch $@

# ministack pins its own botocore, so it gets an environment to itself.
.venv/emulator/installed: requirements/emulator.txt
	$(PYTHON) -m venv --clear .venv/emulator
	.venv/emulator/bin/pip install --quiet --require-hashes -r requirements/emulator.txt
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

# Needs uv. It moves each library to its latest release.
COMPILE := uv pip compile --quiet --upgrade --universal --python-version $(file < .python-version) \
	--generate-hashes --no-header --no-annotate
lock:
	$(COMPILE) pyproject.toml -o requirements/run.txt
	$(COMPILE) --group dev --constraint requirements/run.txt -o requirements/dev.txt
	$(COMPILE) --group infra --constraint requirements/dev.txt -o requirements/infra.txt
	for name in service batch render convert sign; do \
		$(subst --universal,--python-platform x86_64-manylinux_2_34,$(COMPILE)) \
			--group lambda-$$name --constraint requirements/run.txt -o requirements/lambda-$$name.txt; done
	$(COMPILE) --group emulator -o requirements/emulator.txt
