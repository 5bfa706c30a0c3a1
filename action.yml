name: Provenance audit
description: Says whether anything independent of a pull request could have rejected it. Runs none of its code.

inputs:
  approval-review:
    description: Whether a current approving review accepts the warnings.
    default: "true"
  approval-label:
    description: The label that accepts errors and warnings. Empty for none.
    default: audit-approved
  comment:
    description: Whether to keep one comment on the pull request up to date. It needs `pull-requests` write access.
    default: "false"
  arguments:
    description: More arguments for the auditor, one on each line.
    default: ""
  python-version:
    description: The Python that runs the auditor. It need not be the project's.
    default: "3.13"
  token:
    description: The token that fetches the patch, reads approvals and writes the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: blocked, void, unproven, approved, no-change, proven or guarded.
    value: ${{ steps.audit.outputs.verdict }}
  reports:
    description: The folder that holds audit.md, audit.sarif and audit.json, which is in the short-json format.
    value: ${{ steps.audit.outputs.reports }}
  ref:
    description: The ref that was audited, for upload-sarif.
    value: ${{ steps.audit.outputs.ref }}
  sha:
    description: The commit that was audited, for upload-sarif.
    value: ${{ steps.audit.outputs.sha }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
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

    # A run looks in its own ref's cache first, and a patch's jobs can write to any ref's but the default branch's.
    - if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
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
        GITHUB_TOKEN: ${{ inputs.token }}
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        NUMBER: ${{ github.event.pull_request.number }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        REVIEW: ${{ inputs.approval-review }}
        LABEL: ${{ inputs.approval-label }}
        COMMENT: ${{ inputs.comment }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        bin="$RUNNER_TEMP/auditor/bin" reports="$RUNNER_TEMP/auditor-reports" status=0
        mkdir -p "$reports"
        echo "reports=$reports" >>"$GITHUB_OUTPUT"
        arguments=(--summary "$GITHUB_STEP_SUMMARY" --format text --format "short-json=$reports/audit.json")
        arguments+=(--format "markdown=$reports/audit.md" --format "sarif=$reports/audit.sarif")
        [ "$REVIEW" != true ] || arguments+=(--approval-review)
        [ -z "$LABEL" ] || arguments+=(--approval-label "$LABEL")
        [ "$COMMENT" != true ] || arguments+=(--comment)
        while read -r argument; do [ -z "$argument" ] || arguments+=("$argument"); done <<<"$ARGUMENTS"

        # The gate fetches the patch and sets the other outputs itself.
        if [ "$GITHUB_EVENT_NAME" = workflow_run ]; then
          exec "$bin/auditor" gate --branch "$DEFAULT_BRANCH" "${arguments[@]}"
        fi

        wanted=("$HEAD" '+refs/notes/*:refs/notes/*') ref="$GITHUB_REF"
        [ -z "$NUMBER" ] || ref="refs/pull/$NUMBER/head"
        if [[ "$GITHUB_EVENT_NAME" = merge_group && "$GITHUB_REF" =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
          wanted+=("refs/pull/${BASH_REMATCH[1]}/head")
        fi
        # The empty value drops the header that a checkout may have left, since GitHub refuses two.
        key="http.$GITHUB_SERVER_URL/.extraHeader"
        HEADER="Authorization: Basic $(printf 'x-access-token:%s' "$GITHUB_TOKEN" | base64 | tr -d '\n')" \
          git -c "$key=" --config-env="$key=HEADER" fetch --quiet --no-tags origin "${wanted[@]}"

        "$bin/auditor" check --head "$HEAD" --format github "${arguments[@]}" || status=$?
        [ -f "$reports/audit.json" ] || exit 2
        verdict=$("$bin/python" -I -c 'import json, sys; print(json.load(sys.stdin)["verdict"])' <"$reports/audit.json")
        printf 'verdict=%s\nref=%s\nsha=%s\n' "$verdict" "$ref" "$HEAD" >>"$GITHUB_OUTPUT"
        exit "$status"

    # Only merged code fills the cache.
    - name: Fill the cache
      if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
      shell: bash
      env:
        AUDITOR_CACHE_DIR: ${{ runner.temp }}/auditor-cache
      run: |
        "$RUNNER_TEMP/auditor/bin/auditor" history --limit 20 HEAD

    - if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/auditor-cache
        key: provenance-auditor-${{ github.sha }}
