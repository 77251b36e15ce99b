PYTHON ?= python3
BIN := .venv/bin
# uv compiles nothing in advance, so with this set, every process would compile each library anew.
unexport PYTHONDONTWRITEBYTECODE

# uv installs several times faster than pip. It does not read pip's settings, so pip takes over if it fails.
UV = $(or $(shell command -v uv),$(BIN)/uv)
define install
	@test -x $(BIN)/python || { echo "Making a virtual environment in .venv"; $(PYTHON) -m venv .venv; }
	@test -x "$(UV)" || { echo "Fetching the installer uv"; $(BIN)/python -m pip install --quiet --disable-pip-version-check uv; } || true
	@echo "Installing $(2)"
	@"$(UV)" pip install --python $(BIN)/python -c constraints.txt -e '$(1)' \
		|| $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt -e '$(1)'
endef

.PHONY: install run test test-slow test-models lint

install: .venv/installed

.venv/runnable: pyproject.toml constraints.txt
	$(call install,.,Parley)
	@touch $@

.venv/installed: pyproject.toml constraints.txt
	$(call install,.[test],Parley and its test tools)
	@touch $@ .venv/runnable

run: .venv/runnable
	@echo "Starting Parley. The first start also makes its database."
	@$(BIN)/parley serve $(if $(PORT),--port $(PORT))

test: install
	$(BIN)/python -m pytest -n 4 --maxschedchunk 1 -m "not slow"
	@echo "The longest end-to-end tests were left out. To run them: make test-slow"

test-slow: install
	$(BIN)/python -m pytest -n 2 --maxschedchunk 1 -m slow

test-models: install
	$(if $(MODEL),,$(error Name a model, as in: make test-models MODEL=ollama/qwen3 URL=http://localhost:11434))
	PARLEY_TEST_MODEL='$(MODEL)' PARLEY_TEST_MODEL_URL='$(URL)' $(BIN)/python -m pytest --timeout 0 -s tests/real_models

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
