# Wakes the gate in provenance.yml. A patch can edit this file, so the gate takes nothing from it but the commit.
name: Provenance events

on: # zizmor: ignore[concurrency-limits] It takes a second, and a cancelled run would show as a failed check.
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
    branches: [[ branches|quoted ]]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:
    branches: [[ branches|quoted ]]

permissions: {}

jobs:
  wake:
    name: Wake the gate
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo "The gate starts when this run ends."
