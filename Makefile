PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install regen demo test lint bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# DOCS is one path or URL, spaces and all, or several paths without spaces.
regen: install
	@if [ -e "$$DOCS" ]; then set -- "$$DOCS"; else set -- $$DOCS; fi; \
	$(BIN)/qnnspec regen "$$@" $${RELEASE:+--release "$$RELEASE"} $${DOCS:+--report build/report.md}

demo: install
	$(BIN)/python examples/demo.py

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/black --check --quiet .
	$(BIN)/mypy
