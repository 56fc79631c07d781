name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.12" }
    defaults:
      run:
        shell: bash
    env:
      ORT_DISABLE_TELEMETRY: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
      PYTHONUTF8: "1"
      UV_NO_SYNC: "1"
    steps:
      # The tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
          cache-dependency-glob: constraints.txt
      - name: Keep the models between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ runner.os }}-${{ hashFiles('src/afterword/models/**/*.py', 'src/afterword/settings/*.py') }}
      - name: Install
        run: |
          uv venv
          uv pip install --constraints constraints.txt --editable . --group dev
      - name: Lint
        if: runner.os == 'Linux'
        run: |
          uv run ruff check
          uv run ruff format --check
          uv run mypy
      - name: Test
        if: runner.os != 'Windows'
        # With CI set, the tests that need PostgreSQL or Chromium fail without them. Here they may skip; .ci/run has both.
        run: env -u CI uv run pytest -n auto
      # The other tests start hooks through a POSIX shell. The trial uses each process as Windows has it.
      - name: Test on Windows
        if: runner.os == 'Windows'
        run: |
          uv run python scripts/windows_trial.py
          uv run pytest -n auto tests/test_layers.py tests/store/test_ledger.py tests/hosts/test_transcripts.py
