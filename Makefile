PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt

# The checkers follow folders, so they get the installed layout as links.
LAYOUT := .venv/layout

.PHONY: demo test lint gpu lowest

demo: .venv/installed
	$(BIN)/eupas demo $(CITY) $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	rm -rf $(LAYOUT)/eupas && mkdir -p $(LAYOUT)/eupas
	ln -s "$(CURDIR)"/eupas/* "$(CURDIR)"/app "$(CURDIR)"/model "$(CURDIR)"/training $(LAYOUT)/eupas
	cd $(LAYOUT) && ../../$(BIN)/mypy --config-file ../../pyproject.toml
	cd $(LAYOUT) && ../../$(BIN)/lint-imports --no-logo ../../pyproject.toml

gpu: .venv/installed-dev
	$(BIN)/python -m pytest -m cuda
	$(BIN)/python -m benchmarks.epochs --device cuda

lowest:
	$(PYTHON) -m venv --clear .venv/lowest
	sed -n '/^dependencies/,/^]/s/ *"\([a-z0-9-]*\).*>=\([0-9.]*\).*/\1==\2/p' pyproject.toml \
		> .venv/lowest/floors.txt
	.venv/lowest/bin/python -m pip install --constraint .venv/lowest/floors.txt --editable '.[dev]'
	OMP_NUM_THREADS=1 .venv/lowest/bin/python -m pytest --numprocesses 2 --dist loadfile

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) $(shell grep '^torch==' constraints.txt) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX))
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@
