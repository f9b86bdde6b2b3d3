name: git does not list a plugin that the test installs in the project
turns:
  - prompt: Show the status
    model:
      - { tool: shell, input: { command: git status --short .opencode } }
expect:
  modelNeverReceives: ['?? .opencode']
