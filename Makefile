PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt

# The checkers follow folders, so they get the installed layout as links.
LAYOUT := .venv/layout
LOWEST := .venv/lowest

IMAGE ?= eupas
ENGINE ?= $(shell docker info >/dev/null 2>&1 && echo docker || echo buildah)
# Buildah's default format has no health check.
BUILD = $(ENGINE) build $(if $(filter buildah,$(ENGINE)),--format docker)

.PHONY: demo test lint gpu lowest image image-test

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

image:
	$(BUILD) --tag $(IMAGE) $(if $(TORCH),--build-arg TORCH=$(TORCH)) \
		$(if $(BASE),--build-arg BASE=$(BASE)) $(if $(WHEELS),--build-context wheels="$(WHEELS)") .

image-test: .venv/installed-dev
	ENGINE=$(ENGINE) IMAGE=$(IMAGE) $(BIN)/python -m pytest tests/deploy/image_smoke.py

lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install uv
	$(LOWEST)/bin/uv pip compile pyproject.toml --extra notebook --resolution lowest-direct \
		--python $(LOWEST) --quiet --output-file $(LOWEST)/floors.txt
	$(LOWEST)/bin/uv pip install --python $(LOWEST) --constraint $(LOWEST)/floors.txt --editable '.[dev]'
	OMP_NUM_THREADS=1 $(LOWEST)/bin/python -m pytest --numprocesses 2 --dist loadfile

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) $(shell grep '^torch==' constraints.txt) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX))
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@
