name: a guard blocks one command and allows another
turns:
  - prompt: Create two files
    model:
      - { tool: shell, input: { command: touch salting }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch harmless }, expect: { blocked: false } }
expect:
  modelReceives: [No salting here.]
  files: { salting: null, harmless: '' }
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
