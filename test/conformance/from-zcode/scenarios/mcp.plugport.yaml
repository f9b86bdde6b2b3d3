name: a server responds with its variable
turns:
  - prompt: Call the server
    model:
      - { tool: mcp, input: { server: scale, tool: weigh } }
expect:
  modelReceives: ['"unit":"frames"']
