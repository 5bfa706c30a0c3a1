name: Provenance

# `pull_request_target` runs this file as it is on the default branch, so a patch can't change its flags.
# The patch is fetched as data. Never add a step that checks it out or runs it.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  push:
    branches: [THE_BRANCH]

permissions:
  contents: read

concurrency:
  group: provenance-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  provenance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the auditor
        env:
          SOURCE: THE_SOURCE
        run: python -I -m pip install --quiet "$SOURCE"
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/auditor-cache
          key: provenance-auditor-${{ github.sha }}
          restore-keys: provenance-auditor-
      - name: Audit the pull request
        if: github.event_name != 'push'
        env:
          AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: |
          git fetch --quiet --no-tags origin "$HEAD" '+refs/notes/*:refs/notes/*'
          auditor check --head "$HEAD" --approval-label audit-approved \
            --format text --format github --format "markdown=$GITHUB_STEP_SUMMARY"
      # Only merged code fills the cache.
      - name: Fill the cache
        if: github.event_name == 'push'
        env:
          AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
        run: auditor history --limit 20
      - uses: actions/cache/save@v5
        if: github.event_name == 'push'
        with:
          path: ${{ runner.temp }}/auditor-cache
          key: provenance-auditor-${{ github.sha }}

  # Only adding the label approves. Once that has lapsed, take it off so that a reviewer can add it again.
  clear-label:
    if: contains(github.event.pull_request.labels.*.name, 'audit-approved') && github.event.label.name != 'audit-approved'
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh api --method DELETE "repos/$GITHUB_REPOSITORY/issues/$NUMBER/labels/audit-approved"
