name: a server responds with its variable
turns:
  - prompt: Call the server
    model:
      - { tool: mcp, input: { server: scope, tool: aim } }
expect:
  modelReceives: ['"unit":"parsecs"']
