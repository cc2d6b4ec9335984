# Each target sets up what it needs, in .venv and client-vscode/node_modules.

NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && break; done)
CORE_PYTHON ?= $(PYTHON)
CODE ?= code
TORCH ?= torch==2.13.0
BIN = .venv/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check --quiet
NODE_MODULES = client-vscode/node_modules/.package-lock.json
# Quick, through every layer, and without the reference tools and tokenisers that lag behind a new Python.
CORE_TESTS = \
	$(patsubst %,tests/library/test_%.py,api batches) \
	$(patsubst %,tests/library/metrics/test_%.py,bleu chrf error_rates every_metric wer word_order) \
	$(patsubst %,tests/formats/test_%.py,detection json markup_xliff po tables) \
	tests/files/test_platforms.py tests/annotations/test_command.py tests/analysis/test_streaming.py \
	tests/analysis/comparison/test_command.py tests/workspace/test_watching.py tests/cli

.PHONY: demo test test-core test-install test-models test-comet bench bench-models lint dist vsix vscode clean

demo: .venv/.core
	$(BIN)/hypref demo

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(ARGS)

# For trying another Python: make test-core CORE_PYTHON=python3.15
test-core: .venv/.test
	$(BIN)/uv venv --quiet --clear --python "$(CORE_PYTHON)" .venv-core
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-core --editable '.[test-core]'
	.venv-core/bin/python --version
	.venv-core/bin/pytest --numprocesses auto $(CORE_TESTS) $(ARGS)

test-install: dist
	$(BIN)/pytest tests/install $(ARGS)

# In an environment of its own, so that the other tests show that nothing else needs torch.
test-models: .venv-models/.ready
	.venv-models/bin/pytest tests/models $(ARGS)

# The unbabel-comet package needs transformers 4, so it builds and scores its checkpoints in a third environment.
test-comet: .venv-models/.ready .venv-comet/.ready
	rm -rf .venv-comet/built
	.venv-comet/bin/python -m tests.support.comet_package .venv-comet/built
	HYPREF_TEST_COMET=.venv-comet/built .venv-models/bin/pytest tests/models/test_comet.py $(ARGS)

bench-models: .venv-models/.ready
	.venv-models/bin/python -m tests.benchmarks.busy_model
	.venv-models/bin/python -m tests.benchmarks.bertscore
	.venv-models/bin/python -m tests.benchmarks.coverage
	.venv-models/bin/python -m tests.benchmarks.order_by_meaning

bench: .venv/.test .venv/.bench vsix
	$(BIN)/python -m tests.benchmarks.editor
	$(BIN)/python -m tests.benchmarks.structured
	$(BIN)/python -m tests.benchmarks.long_line
	$(BIN)/python -m tests.benchmarks.table_view
	$(BIN)/python -m tests.benchmarks.library
	$(BIN)/python -m tests.benchmarks.terminal
	$(BIN)/python -m tests.benchmarks.checks speed
	$(BIN)/python -m tests.benchmarks.ranking
	$(BIN)/python -m tests.benchmarks.overlong
	$(BIN)/python -m tests.benchmarks.hover
	$(BIN)/python -m tests.benchmarks.agreement
	$(BIN)/python -m tests.benchmarks.projects

lint: .venv/.lint $(NODE_MODULES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd client-vscode && npm run lint
	cd client-vscode && npx prettier --print-width 110 --check "../server/**/*.{js,css}"

# uv builds the wheel from the sdist, which shows that the sdist is whole.
dist: .venv/.test vsix
	rm -rf dist
	$(BIN)/uv build --quiet --python $(BIN)/python
	cp client-vscode/hypref.vsix dist/

vsix: .venv/.core $(NODE_MODULES)
	rm -rf client-vscode/bundled
	$(PIP) wheel --no-deps --wheel-dir client-vscode/bundled .
	cp LICENSE NOTICE.md client-vscode/bundled/
	cd client-vscode && npm ls --omit=dev --all --parseable | tail -n +2 | while read -r library; do \
		printf '\n===== %s =====\n\n' "$${library##*/node_modules/}"; \
		cat "$$library"/[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]* || exit 1; \
	done > bundled/LIBRARY-LICENSES.txt
	cd client-vscode && npm run package

vscode: vsix
	@command -v $(CODE) >/dev/null || { echo "There is no '$(CODE)' command. In VS Code, run" \
		"'Extensions: Install from VSIX' and choose client-vscode/hypref.vsix, or set CODE=..."; exit 1; }
	$(CODE) --install-extension client-vscode/hypref.vsix --force

clean:
	rm -rf .venv .venv-core .venv-models .venv-comet dist
	rm -rf client-vscode/node_modules client-vscode/dist client-vscode/bundled client-vscode/hypref.vsix

.venv/.created:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later is needed. Install it, or set PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.core: pyproject.toml .venv/.created
	$(PIP) install --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.bench: .venv/.%: pyproject.toml .venv/.created
	$(PIP) install --editable '.[$*]'
	@touch $@ .venv/.core

.venv-models/.ready: pyproject.toml .venv/.created
	$(PYTHON) -m venv .venv-models
	.venv-models/bin/python -m pip --disable-pip-version-check --quiet install $(TORCH)
	.venv-models/bin/python -m pip --disable-pip-version-check --quiet install --editable '.[test-models]'
	@touch $@

.venv-comet/.ready: .venv/.created
	$(PYTHON) -m venv .venv-comet
	.venv-comet/bin/python -m pip --disable-pip-version-check --quiet install $(TORCH)
	.venv-comet/bin/python -m pip --disable-pip-version-check --quiet install unbabel-comet==2.2.7 'setuptools<81'
	@touch $@

$(NODE_MODULES): client-vscode/package-lock.json
	@command -v npm >/dev/null || { echo "Building the extension needs Node.js 20 or later, with npm."; exit 1; }
	cd client-vscode && npm ci --no-audit --no-fund
