name: a guard with an unquoted path in NEO_HOME gets the payload of Neo
turns:
  - prompt: Create the file
    model:
      - { tool: shell, input: { command: touch protocol }, expect: { blocked: true } }
expect:
  modelReceives: [PROTOCOL-REASON]
  files: { protocol: null }
