- id: opspec-lint
  name: opspec lint
  description: Find faults in CANN operator pages, and links that the commit breaks in other pages.
  entry: opspec lint --pre-commit
  language: python
  # Without this, pre-commit would also run it for commit messages, and after each checkout and merge.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  types: [markdown]
  # pre-commit names no deleted file, so the hook must run even when it is given none.
  always_run: true
  # opspec starts its own workers.
  require_serial: true
- id: opspec-gen-cpp
  name: opspec gen cpp --check
  description: Fail when committed argument checks are stale. Give the PATHs and `-o DIR` as args.
  entry: opspec gen cpp --check
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  # A deleted page leaves a header behind, and pre-commit names no deleted file.
  always_run: true
