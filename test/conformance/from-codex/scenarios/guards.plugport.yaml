name: a guard blocks only what it matches, and exit code 2 without a reason blocks nothing
turns:
  - prompt: Fly the kite
    model:
      - { tool: shell, input: { command: touch tangling }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch no-reason }, expect: { blocked: false } }
expect:
  modelReceives: [No tangling here.]
  files: { tangling: null, no-reason: '' }
---
name: a guard blocks one call of a server with its own reason
continue: true
turns:
  - prompt: Measure the wind
    model:
      - { tool: mcp, input: { server: vane, tool: wind, arguments: { kind: GUSTS } }, expect: { blocked: true } }
      - { tool: mcp, input: { server: vane, tool: wind }, expect: { blocked: false } }
expect:
  modelReceives: [The vane does not measure gusts., '"unit":"knots"']
