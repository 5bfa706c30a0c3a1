[% macro install_auditor(from_history=false) %]
[% if source.wheel and not from_history %]
- uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
  with:
    ref: [[ branches[0]|quoted ]]
    sparse-checkout: [[ source.wheel|quoted ]]
    sparse-checkout-cone-mode: false
    persist-credentials: false
[% endif %]
- id: auditor-python
  uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
  with:
    python-version: "[[ python ]]"
    update-environment: false
- name: Install the auditor
  env:
    PYTHON: ${{ steps.auditor-python.outputs.python-path }}
[% if source.wheel %]
    WHEEL: [[ source.wheel|quoted ]]
[% else %]
    SOURCE: [[ source.url|quoted ]]
[% endif %]
  run: |
[% if source.wheel %]
    SOURCE="$RUNNER_TEMP/${WHEEL##*/}"
    git show "refs/remotes/origin/[[ branches[0] ]]:$WHEEL" >"$SOURCE"
[% endif %]
    "$PYTHON" -I -m venv "$RUNNER_TEMP/auditor"
    "$RUNNER_TEMP/auditor/bin/python" -I -m pip install --quiet "$SOURCE"
[%- endmacro %]
