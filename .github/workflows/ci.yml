# Tests golf itself. Repositories that only use it want golf.yml.
name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          # The last is `python3`.
          python-version: |
            3.9
            3.14
            3.11
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95
      - run: .ci/run

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: cargo run --locked -- check
