name: a server responds with its variable
turns:
  - prompt: Call the server
    model:
      - { tool: mcp, input: { server: kettle, tool: heat } }
expect:
  modelReceives: ['"unit":"cups"']
