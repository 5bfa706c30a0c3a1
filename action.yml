name: Provenance audit
description: Says whether anything independent of a pull request could have rejected it. Runs none of its code.

inputs:
  approval-label:
    description: The label with which someone other than the author approves the current head.
    default: audit-approved
  arguments:
    description: More arguments for `auditor check`, one on each line.
    default: ""
  python-version:
    description: The Python that runs the auditor. It need not be the project's.
    default: "3.13"

outputs:
  verdict:
    description: blocked, void, unproven, approved, no-change, proven or guarded.
    value: ${{ steps.audit.outputs.verdict }}
  reports:
    description: The folder that holds audit.json, audit.md and audit.sarif.
    value: ${{ steps.audit.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install the auditor
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps a pip.py or venv.py in the work tree from being imported.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/auditor"
        "$RUNNER_TEMP/auditor/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    # A `pull_request` run can read caches that the patch's own jobs wrote.
    - if: github.event_name != 'pull_request'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/auditor-cache
        key: provenance-auditor-${{ github.sha }}
        restore-keys: provenance-auditor-

    - id: audit
      name: Audit the pull request
      if: github.event_name != 'push'
      shell: bash
      env:
        AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        LABEL: ${{ inputs.approval-label }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        git fetch --quiet --no-tags origin "$HEAD" '+refs/notes/*:refs/notes/*'
        bin="$RUNNER_TEMP/auditor/bin" reports="$RUNNER_TEMP/auditor-reports" status=0
        mkdir -p "$reports"
        arguments=()
        while read -r argument; do [ -z "$argument" ] || arguments+=("$argument"); done <<<"$ARGUMENTS"
        "$bin/auditor" check --head "$HEAD" --approval-label "$LABEL" --format text --format github \
          --format "json=$reports/audit.json" --format "markdown=$reports/audit.md" \
          --format "sarif=$reports/audit.sarif" "${arguments[@]}" || status=$?
        [ -f "$reports/audit.json" ] || exit 2
        cat "$reports/audit.md" >>"$GITHUB_STEP_SUMMARY"
        verdict=$("$bin/python" -I -c 'import json, sys; print(json.load(sys.stdin)["verdict"])' <"$reports/audit.json")
        printf 'verdict=%s\nreports=%s\n' "$verdict" "$reports" >>"$GITHUB_OUTPUT"
        exit "$status"

    # Only merged code fills the cache.
    - name: Fill the cache
      if: github.event_name == 'push'
      shell: bash
      env:
        AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
      run: |
        "$RUNNER_TEMP/auditor/bin/auditor" history --limit 20

    - if: github.event_name == 'push'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/auditor-cache
        key: provenance-auditor-${{ github.sha }}
