PYTHON ?= python3.15
BIN := .venv/bin

.PHONY: install run test lint outside-readers pin

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

run: install
	exec $(BIN)/kgalign serve --demo $(ARGS)

# A process a core, so one thread each. In file order, each process starts the browser tests' site once.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# sssom-py and a reconciliation client, which tests use as outside readers. Their pins clash with ours.
outside-readers: .venv-sssom/installed

.venv-sssom/installed: tests/outside-readers.txt
	test -x .venv-sssom/bin/python || $(PYTHON) -m venv .venv-sssom
	.venv-sssom/bin/python -m pip install --quiet --requirement $<
	touch $@

# Record the versions in .venv as the pinned ones. Any build of torch will do, and it pins its own CUDA libraries.
pin:
	$(BIN)/python -m pip freeze --exclude-editable | sed -E '/^(cuda-|nvidia-|triton=)/d; s/\+.*//' > constraints.txt
