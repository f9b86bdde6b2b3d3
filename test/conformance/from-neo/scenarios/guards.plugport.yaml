name: a guard blocks one command and allows another
turns:
  - prompt: Create two files
    model:
      - { tool: shell, input: { command: touch floodlighting }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch harmless }, expect: { blocked: false } }
expect:
  modelReceives: [No floodlighting here.]
  files: { floodlighting: null, harmless: '' }
