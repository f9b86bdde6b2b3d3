name: a guard blocks one command and allows another
turns:
  - prompt: Create two files
    model:
      - { tool: shell, input: { command: touch fumigating }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch harmless }, expect: { blocked: false } }
expect:
  modelReceives: [No fumigating here.]
  files: { fumigating: null, harmless: '' }
