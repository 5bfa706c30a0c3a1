# Include this from a project that patches can't edit. Otherwise a patch can change these flags.
provenance:
  image: python:3.13
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  inherit:
    default: false
  variables:
    # The patch is never checked out, so it can't plant a cache, a report or a module here.
    GIT_STRATEGY: empty
    AUDITOR_CACHE_DIR: $CI_PROJECT_DIR/auditor-cache
    AUDITOR_SOURCE: THE_SOURCE
  cache:
    key: provenance-auditor
    paths: [auditor-cache]
    when: always
  script:
    - python -I -m pip install --quiet "$AUDITOR_SOURCE"
    - |
      head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      target="refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      git init --quiet --bare audited.git
      git -C audited.git fetch --quiet --no-tags "$CI_REPOSITORY_URL" "$head" "+$target:$target" '+refs/notes/*:refs/notes/*'
    - |
      status=0
      auditor check --repo audited.git --base "$target" --head "$head" \
        --format gitlab=code-quality.json --format junit=audit.xml --format markdown=audit.md || status=$?
    # A stopped patch waits at a manual job. It belongs to this pipeline, so a later push needs a new approval.
    - |
      if [ "$status" = 0 ]; then
        cat >gate.yml <<'GATE'
      passed:
        image: python:3.13
        rules: [{if: $CI_MERGE_REQUEST_ID}]
        variables: {GIT_STRATEGY: empty}
        script: [echo "The audit passed."]
      GATE
      elif [ "$status" = 1 ]; then
        cat >gate.yml <<'GATE'
      approve:
        image: python:3.13
        rules: [{if: $CI_MERGE_REQUEST_ID, when: manual, allow_failure: false}]
        variables: {GIT_STRATEGY: empty}
        script:
          - |
            request="$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID"
            curl --fail --silent --show-error --header "JOB-TOKEN: $CI_JOB_TOKEN" --output request.json "$request"
            author=$(python -I -c 'import json, sys; print(json.load(sys.stdin)["author"]["id"])' <request.json)
            if [ "$author" = "${GITLAB_USER_ID:?}" ]; then echo "The author can't approve. Ask a reviewer to retry this job."; exit 1; fi
            echo "Approved by $GITLAB_USER_LOGIN."
      GATE
      fi
      exit "$status"
  allow_failure:
    exit_codes: [1]
  artifacts:
    when: always
    paths: [gate.yml, audit.md]
    reports:
      codequality: code-quality.json
      junit: audit.xml

provenance-gate:
  needs: [provenance]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  trigger:
    include:
      - artifact: gate.yml
        job: provenance
    strategy: depend
