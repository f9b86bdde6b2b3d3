name: the error result of a server is a failed call
turns:
  - prompt: Unwind the line
    model:
      - { tool: mcp, input: { server: reel, tool: unwind } }
expect:
  modelReceives: [The reel is stuck]
hosts:
  opencode: { skip: Its error for a server has the same form as that for a guard. }
