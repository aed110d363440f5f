name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install the OpenMP runtime that LightGBM needs
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Run the README's test command
        run: |
          command=$(grep -m1 '^python3 .*pytest' README.md | tr -d '\r')
          if [ "$RUNNER_OS" = Windows ]; then
            command=${command//.venv\/bin/.venv/Scripts}
          fi
          bash -c "$command"
