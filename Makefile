PYTHON ?= python3
VENV := $(CURDIR)/.venv
INSTALLED := .venv/installed
# The tests and mypy need the teacher extra too, which the demo does without.
WITH_TEACHER := .venv/installed-teacher
PYTEST := .venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

export PATH := $(VENV)/bin:$(PATH)

.PHONY: repro test quick lint

repro: $(INSTALLED)
	.venv/bin/dvc repro

test: $(WITH_TEACHER)
	$(PYTEST)

quick: $(WITH_TEACHER)
	$(PYTEST) -m 'not slow'

lint: $(WITH_TEACHER)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/mypy

$(WITH_TEACHER): $(INSTALLED)
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[teacher]"
	touch $@

$(INSTALLED): pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[demo,dev,serve]"
	touch $@
