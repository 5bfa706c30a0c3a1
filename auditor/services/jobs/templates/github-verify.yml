[% from "github-steps.yml" import install_auditor with context %]
# Runs the patch's code, so it gets no secret and no write token. It passes whenever it has a report for the gate.
name: Provenance verify

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
    branches: [[ branches|quoted ]]
  merge_group:
    branches: [[ branches|quoted ]]

permissions: {}

jobs:
  verify:
    name: Measure the patch
    # Of all edits, only a new target branch changes the patch.
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    concurrency:
      group: provenance-verify-${{ github.ref }}
      cancel-in-progress: true
[% if installation.job_keys %]
    [[ installation.job_keys|yaml|indent(4) ]]
[% endif %]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
[% if installation.checkout_keys %]
          [[ installation.checkout_keys|yaml|indent(10) ]]
[% endif %]
      - name: Fetch the notes that say which agent wrote what
        env:
          TOKEN: ${{ github.token }}
        run: |
          HEADER="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" \
            git --config-env=http.extraHeader=HEADER fetch --quiet --no-tags origin '+refs/notes/*:refs/notes/*'
      [[ install_auditor(from_history=true)|indent(6) ]]

      # The project, installed from [[ installation.origin|replace("\n", " ") ]].
[% if installation.python_version %]
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "[[ installation.python_version ]]"
[% endif %]
[% if installation.steps %]
      [[ installation.steps|yaml|indent(6) ]]
[% endif %]
      - name: Prepare the project's Python
[% if installation.script_keys %]
        [[ installation.script_keys|yaml|indent(8) ]]
[% endif %]
        run: |
[% for line in installation.script if line.strip() %]
          [[ line ]]
[% endfor %]
          [[ installation.launcher ]]python -c 'import sys; print(sys.executable)' >"$RUNNER_TEMP/project-python"

      - name: Measure the patch
[% if "env" in installation.script_keys %]
        [[ {"env": installation.script_keys.env}|yaml|indent(8) ]]
[% endif %]
        run: |
          "$RUNNER_TEMP/auditor/bin/auditor" verify --head HEAD --python "$(cat "$RUNNER_TEMP/project-python")" \
            --format text --format github --format "short-json=$RUNNER_TEMP/verify.json" || [ $? = 1 ]
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: provenance-verify
          path: ${{ runner.temp }}/verify.json
          overwrite: true
