name: names and paths in a prompt resolve, and other text is unchanged
turns:
  - command: draft
    model:
      - { tool: shell, input: { command: '"${pluginRoot}/scripts/begin.sh"' }, expect: { blocked: false } }
expect:
  modelReceives:
    - Run "${pluginRoot}/scripts/begin.sh", then read .claude/relay.state.
    - Tag images as registry:team:latest.
    - Claude Code keeps its own settings in ~/.claude/settings.json.
  files: { .claude/relay.state: begun }
