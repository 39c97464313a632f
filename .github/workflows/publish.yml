# Builds the site and pushes it, and nothing else, to a branch that GitHub Pages serves.
# It does nothing until the variable SITE_URL is set. See docs/site.md.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency:
  group: publish

permissions: {}

env:
  REPOSITORY: ${{ vars.SITE_REPOSITORY || github.repository }}
  BRANCH: gh-pages

jobs:
  build:
    if: vars.SITE_URL != ''
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Keep CIFAR-10 between runs
        uses: actions/cache@v6
        with:
          path: ~/.cache/convcourse
          key: data-${{ hashFiles('convcourse/data/*.py') }}
      # `make data` fails if CIFAR-10 cannot be had, where `make site` would use generated images.
      - name: Build
        run: make data site
        env:
          CONVCOURSE_SITE: ${{ vars.SITE_URL }}
          CONVCOURSE_SITE_REPOSITORY: https://github.com/${{ env.REPOSITORY }}
      - name: Check that the site holds no solution
        run: >-
          .venv/bin/pytest
          tests/test_site_built.py::test_nothing_in_the_site_holds_a_solution_or_a_hidden_test
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: _build/html
          include-hidden-files: true
          if-no-files-found: error

  # This job never checks out the sources, so it cannot publish them.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pages: write
    env:
      GH_TOKEN: ${{ secrets.SITE_TOKEN || github.token }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: site
      - name: Replace the branch with one commit
        run: |
          git init --quiet --initial-branch "$BRANCH"
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git add --all
          git commit --quiet --message "Publish the site"
          git push --force "https://x-access-token:$GH_TOKEN@github.com/$REPOSITORY.git" "$BRANCH"
      # A push with the workflow's own token need not start a build of Pages.
      - name: Ask Pages to serve it
        run: |
          gh api --method POST "repos/$REPOSITORY/pages/builds" ||
            echo "::warning::In $REPOSITORY, set Settings > Pages to deploy from $BRANCH."
