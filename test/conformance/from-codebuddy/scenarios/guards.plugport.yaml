name: a guard blocks one command and allows another
turns:
  - prompt: Create two files
    model:
      - { tool: shell, input: { command: touch microwaving }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch harmless }, expect: { blocked: false } }
expect:
  modelReceives: [No microwaving here.]
  files: { microwaving: null, harmless: '' }
