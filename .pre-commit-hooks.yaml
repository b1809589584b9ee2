# always_run, because the framework's list of files leaves out deletions.
- id: memory-guardian
  name: Memory Guardian
  description: Stop a commit that loses or damages an agent's memory.
  entry: guardian check --staged
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
- id: memory-guardian-trailer
  name: Memory Guardian trailer
  description: Record an accepted loss in the commit message.
  entry: guardian hook run commit-msg
  args: ["."]
  language: python
  always_run: true
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
