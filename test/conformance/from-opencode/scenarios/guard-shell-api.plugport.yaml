name: a guard runs a command with the shell of Bun
files: { FREEZE: '' }
turns:
  - prompt: Publish
    model:
      - { tool: shell, input: { command: touch release }, expect: { blocked: true } }
expect:
  modelReceives: [GUARD freeze]
  files: { release: null }
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
