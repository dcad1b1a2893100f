name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py pytest
      - run: python run.py nox -s installs -- --python=python

  check:
    strategy:
      fail-fast: false
      matrix:
        session: [lint, workflows, browser, s3, frameworks, hosts, zipapp docs -- --check]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Let the tests make their loopback-only network namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python run.py nox -s ${{ matrix.session }}
