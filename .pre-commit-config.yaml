# The hooks of .pre-commit-hooks.yaml, run from this checkout's environment on the example tree.
repos:
  - repo: local
    hooks:
      - id: opspec-lint
        name: opspec lint
        entry: opspec lint --pre-commit
        language: system
        stages: [pre-commit, pre-merge-commit, pre-push, manual]
        files: ^ops/
        types: [markdown]
        always_run: true
        require_serial: true
