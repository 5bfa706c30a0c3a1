[% macro install_auditor(python) %]
- |
  tools=$(mktemp -d)
  header="Authorization: Basic $(printf 'gitlab-ci-token:%s' "$CI_JOB_TOKEN" | base64 | tr -d '\n')"
  # git sends the job's token to this server only.
  as_job() { GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$CI_SERVER_URL/.extraHeader" GIT_CONFIG_VALUE_0="$header" "$@"; }
[% if source.wheel %]
  source="$tools/[[ source.wheel.split("/")|last ]]"
  as_job git clone --quiet --bare --depth=1 --branch=[[ branches[0] ]] "$CI_MERGE_REQUEST_PROJECT_URL.git" "$tools/target"
  git -C "$tools/target" show 'HEAD:[[ source.wheel ]]' >"$source"
[% else %]
  source='[[ source.url ]]'
[% endif %]
  [[ python ]] -I -m venv "$tools/auditor"
  as_job "$tools/auditor/bin/python" -I -m pip install --quiet "$source"
[%- endmacro %]
[% set on_protected %][% for branch in branches %]$CI_COMMIT_BRANCH == "[[ branch ]]"[[ "" if loop.last else " || " ]][% endfor %][% endset %]
# Include this from a project that patches can't edit. Otherwise a patch can change these jobs and read the token.
.provenance:
  image: python:[[ python ]]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  inherit:
    default: false
    variables: false
  variables:
    GIT_STRATEGY: empty

# The gate. It never checks out the patch, and takes no cache or artifact that the patch's jobs could write.
provenance:
  extends: .provenance
[% if with_verify %]
  needs:
    - job: provenance-verify
      artifacts: false
[% endif %]
  # AUDITOR_GITLAB_TOKEN is scoped to this environment, so no other job gets it.
  environment:
    name: provenance
    action: verify
  script:
    [[ install_auditor("python")|indent(4) ]]
    - |
      "$tools/auditor/bin/auditor" gate[% for branch in branches %] --branch [[ branch ]][% endfor %] \
[% if with_verify %]
        --verify provenance-verify \
[% endif %]
        --approval-review --approval-job provenance-approve --comment --summary audit.md \
        --format text --format gitlab=code-quality.json --format junit=audit.xml
  artifacts:
    when: always
    paths: [audit.md]
    reports:
      codequality: code-quality.json
      junit: audit.xml

# Approves errors as well as warnings. The gate asks GitLab who ran it.
provenance-approve:
  extends: .provenance
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: manual
      allow_failure: true
  script:
    - echo "Now open the job provenance and select Run again. It decides whether this approval counts."

# The Code Quality widget compares a merge request with its target, which needs a report of its own.
provenance-baseline:
  extends: .provenance
  rules:
    - if: [[ on_protected ]]
  script:
    - echo '[]' >code-quality.json
  artifacts:
    reports:
      codequality: code-quality.json
[% if with_verify %]

# Runs the patch's code, and gives the gate a report. The project is installed from [[ installation.origin|replace("\n", " ") ]].
provenance-verify:
  extends: .provenance
[% if installation.python_version %]
  image: python:[[ installation.python_version ]]
[% endif %]
  [[ dict(installation.job_keys, variables=dict(installation.job_keys.get("variables", {}), GIT_STRATEGY="clone", GIT_DEPTH="0"))|yaml|indent(2) ]]
  allow_failure: true
  script:
    - |
      # Slim images have no git, and the project's Python may be too old for the auditor.
      command -v git >/dev/null || { apt-get update -qq && apt-get install -y -qq git; }
      auditor_python=python
      if ! python -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        python -I -m pip install --quiet --target /tmp/uv uv
        /tmp/uv/bin/uv python install --no-config [[ python ]]
        auditor_python=$(/tmp/uv/bin/uv python find --no-config --system [[ python ]])
      fi
    [[ install_auditor('"$auditor_python"')|indent(4) ]]
    - |
      case "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" in
        [[ branches|join("|") ]]) audited_branch="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ;;
        *) audited_branch=[[ branches[0] ]] ;;
      esac
      as_job git fetch --quiet --no-tags "$CI_MERGE_REQUEST_PROJECT_URL.git" \
        "+refs/heads/$audited_branch:refs/remotes/target/$audited_branch" '+refs/notes/*:refs/notes/*'
      git checkout --quiet --detach "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      auditor="$tools/auditor/bin/auditor"
    - |
[% for line in installation.script if line.strip() %]
      [[ line ]]
[% endfor %]
      project_python=$([[ installation.launcher ]]python -c 'import sys; print(sys.executable)')
    - |
      cd "$CI_PROJECT_DIR"
      "$auditor" verify --base "refs/remotes/target/$audited_branch" --head HEAD --python "$project_python" \
        --format text --format short-json=verify.json || [ $? = 1 ]
  artifacts:
    when: always
    paths: [verify.json]
[% endif %]
