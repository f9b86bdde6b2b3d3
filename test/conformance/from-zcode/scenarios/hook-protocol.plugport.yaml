name: a guard gets the payload and the variables of ZCode, and its output is read as there
turns:
  - prompt: Create the file
    model:
      - { tool: shell, input: { command: touch protocol }, expect: { blocked: true } }
expect:
  modelReceives: [PROTOCOL-REASON]
  files: { protocol: null }
