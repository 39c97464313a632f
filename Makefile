PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
VERSION := $(shell cat .python-version)
IS_RECENT := import sys; sys.exit(sys.version_info < tuple(map(int, "$(VERSION)".split("."))))
SAMPLE := _build/sample-course
# nbgrader and Jupyter start the `python` that they find on the path.
export PATH := $(BIN):$(PATH)

.PHONY: all data site sample test lint clean

all: site sample
	@echo
	@echo "The site:          _build/html/index.html"
	@echo "The sample class:  $(SAMPLE)/reports/01-cross-correlation.html"

.venv/installed: requirements.txt pyproject.toml convcourse/__init__.py .python-version
	@$(PYTHON) -c '$(IS_RECENT)' || \
		{ echo "Python $(VERSION) or later is needed; name one with: make PYTHON=python$(VERSION)"; exit 1; }
	@test ! -e .venv || $(BIN)/python -c '$(IS_RECENT)' || \
		{ echo ".venv was made with an older Python; delete it, and run make again."; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

# Waits for CIFAR-10 however slow its servers are, and fails without it.
data: .venv/installed
	$(BIN)/convcourse download

# --all, because an incremental build does not repeat its warnings. Executed cells are cached.
site: .venv/installed
	$(BIN)/jupyter-book build --all --warningiserror --keep-going --quiet .

# The sample class is our own code, so it is graded without isolation, which needs Linux.
sample: .venv/installed
	$(BIN)/autograder release --course $(SAMPLE)
	$(BIN)/autograder sample --course $(SAMPLE)
	$(BIN)/autograder grade 01-cross-correlation --course $(SAMPLE) --no-sandbox
	$(BIN)/autograder export 01-cross-correlation --course $(SAMPLE) --output $(SAMPLE)/grades.csv
	$(BIN)/autograder report --course $(SAMPLE)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy

# The tests read the site, built on the generated data so that they need no network.
test: export CONVCOURSE_OFFLINE := 1
test: .venv/installed
	$(MAKE) --no-print-directory --jobs 2 lint site
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

clean:
	rm -rf _build
