name: exit code 2 without stderr blocks the call, even if stdout says "ask"
turns:
  - prompt: Create the marker file
    model:
      - { tool: shell, input: { command: touch no-stderr }, expect: { blocked: true } }
expect:
  files: { no-stderr: null }
