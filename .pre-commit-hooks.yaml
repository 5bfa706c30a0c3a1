- id: auditor
  name: provenance auditor
  description: Fails on errors about ledgers, seals and freezes in the branch so far plus the index.
  entry: auditor check --staged
  language: python
  # Otherwise a commit that only deletes a ledger would skip the hook.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
