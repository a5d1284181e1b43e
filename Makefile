PYTHON ?= python3
VENV ?= .venv

BIN := $(VENV)/bin
EXTRAS := cluster,embeddings,markuplm,plots
PYTEST := $(BIN)/python -m pytest --numprocesses logical --maxprocesses 8
IMAGE_EXTRAS := cluster,fab
export PATH := $(abspath $(BIN)):$(CURDIR)/.tools/bin:$(PATH)

# uv is many times faster, but only pip reads pip's settings, such as a mirror's address.
install_with = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[$(1)]' \
	|| $(BIN)/python -m pip install --quiet -c constraints.txt -e '.[$(1)]'

.PHONY: help install install-extras demo test test-fast test-cluster test-reviewer lint format accuracy benchmark pins
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

install: $(VENV)/.installed ## Install OpenCeres into .venv, and Chromium where no password is needed
	@sh scripts/install-browser

install-extras: $(VENV)/.extras ## Add the extras that the tests and mypy use, torch among them

demo: install ## Crawl three demo sites through their Airflow DAGs and show the facts
	@$(BIN)/python -m demo

test: install ## Run the tests on every core; ARGS goes to pytest
	@sh scripts/install-tools minio=minio-server docker-compose=docker-compose initdb=postgresql \
		|| echo "The tests that need these will be skipped."
	$(PYTEST) $(ARGS)

test-fast: $(VENV)/.installed ## Run the tests that need no Airflow, browser or torch, in under two minutes
	$(PYTEST) -m 'not (airflow or chromium or cluster or llama or slow or torch)' $(ARGS)

test-cluster: install ## Run six sites on Celery, PostgreSQL, Redis and MinIO, and break things meanwhile
	@$(call install_with,$(IMAGE_EXTRAS))
	@sh scripts/install-tools minio=minio-server redis-server=redis-server initdb=postgresql
	CI=true $(BIN)/python -m pytest -m cluster tests/cluster $(ARGS)

test-reviewer: install-extras ## Put a review sheet to a small model on llama.cpp
	@sh scripts/install-tools llama-server='llama.cpp=*=cpu*'
	CI=true $(BIN)/python -m pytest -m llama tests/pipeline/review $(ARGS)

lint: install-extras ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(VENV)/.installed ## Format the code and sort its imports
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

accuracy: $(VENV)/.installed ## Score the corpus's open sites by cross-validation, and its sealed sites; ARGS narrows it
	$(BIN)/python -m research accuracy $(ARGS)

benchmark: install ## Measure speed and memory on the saved pages in PAGES; ARGS sets the sizes
	$(BIN)/python -m benchmarks $(if $(PAGES),"$(PAGES)") $(ARGS)

pins: $(VENV)/.installed ## Update constraints.txt from pyproject.toml; ARGS=--upgrade takes newer releases
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make pins' --output-file constraints.txt $(ARGS)

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "OpenCeres needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Installing OpenCeres into $(VENV)."
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv
	@$(call install_with,dev)
	@touch $@

# torch comes through pip, so that pip's settings can offer a CPU build.
$(VENV)/.extras: $(VENV)/.installed
	@echo "Installing the extras: $(EXTRAS)."
	@$(BIN)/python -m pip install --quiet -c constraints.txt torch
	@$(call install_with,$(EXTRAS))
	@touch $@
