name: the first turn can call a server that takes two seconds to start
turns:
  - prompt: Read the vane
    model:
      - { tool: mcp, input: { server: vane, tool: wind }, expect: { blocked: false } }
expect:
  modelReceives: ['"unit":"knots"']
