name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Check that the tagged commit is this release
        run: |
          python run.py nox -s version -- "${GITHUB_REF_NAME#v}" --release
          git diff --exit-code
      - run: python run.py nox -s build
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # First, so that nothing is ever published that depends on a missing or a stranger's core.
  core:
    needs: [ci, build]
    runs-on: ubuntu-latest
    environment: ctxjev-core
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/ctxjev-core

  servers:
    needs: core
    strategy:
      fail-fast: false
      matrix:
        package: [ctxjev-mcp, ctxjev-proxy]
    runs-on: ubuntu-latest
    environment: ${{ matrix.package }}
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/${{ matrix.package }}

  # Last, since its extra names the proxy.
  cli:
    needs: servers
    runs-on: ubuntu-latest
    environment: ctxjev-cli
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/ctxjev-cli
