[% from "github-steps.yml" import install_auditor with context %]
# The gate: it audits a pull request, reads its approvals, and sets the status that the branch requires.
name: Provenance

on: # zizmor: ignore[dangerous-triggers] Only this runs the default branch's file for a fork, with no policy to allow it.
  # The patch is read as data, and so is the verify job's report. Never add a step that checks out or runs the patch.
  workflow_run:
    workflows: [Provenance events[[ ", Provenance verify" if with_verify else "" ]]]
    types: [completed]
  push:
    branches: [[ branches[:1]|quoted ]]

permissions: {}

# Each run reads the pull request afresh, so the last one to start has the last word.
concurrency:
  group: provenance-${{ github.event.workflow_run.head_sha || github.sha }}

jobs:
  gate:
    name: Gate
    if: github.event_name == 'workflow_run'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # for the verify job's report, and the time of a push
      contents: read
      pull-requests: write # for the comment and the label
      statuses: write # for the answer
    steps:
      [[ install_auditor()|indent(6) ]]
      # This run's ref is the default branch, whose cache no job of a patch can write.
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/auditor-cache
          key: provenance-auditor-${{ github.sha }}
          restore-keys: provenance-auditor-
      - id: gate
        name: Audit the pull request
        env:
          AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          "$RUNNER_TEMP/auditor/bin/auditor" gate[% for branch in branches %] --branch [[ branch ]][% endfor %] \
[% if with_verify %]
            --verify provenance-verify.yml \
[% endif %]
            --approval-review --approval-label [[ label ]] --comment --summary "$GITHUB_STEP_SUMMARY"

  # Only merged code fills the cache.
  cache:
    name: Fill the cache
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      [[ install_auditor(from_history=true)|indent(6) ]]
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/auditor-cache
          key: provenance-auditor-${{ github.sha }}
          restore-keys: provenance-auditor-
      - name: Audit the latest changes
        env:
          AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
        run: |
          "$RUNNER_TEMP/auditor/bin/auditor" history --limit 20 HEAD
      - uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/auditor-cache
          key: provenance-auditor-${{ github.sha }}
