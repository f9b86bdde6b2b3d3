- id: plugport-validate
  name: plugport validate
  description: Check coding-agent plugins, marketplaces and configuration.
  entry: scripts/pre-commit.sh
  language: script
  # A change to one file, or its removal, can break another, so whole plugins are checked.
  pass_filenames: false
  always_run: true
