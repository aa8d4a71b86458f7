name: Test and publish

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # The pins differ from 3.12 on, so one Python on each side is tested.
        python: ["3.11", "3.13"]
    env:
      # Taken from the run, so that a fork's Binder links point to the fork.
      BOOK_REPO_URL: ${{ github.server_url }}/${{ github.repository }}
      BOOK_REPO_REF: ${{ github.sha }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        if: matrix.python == '3.11'
        with:
          path: _build/html

  deploy:
    if: >-
      github.event_name != 'pull_request' &&
      github.ref_name == github.event.repository.default_branch
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
