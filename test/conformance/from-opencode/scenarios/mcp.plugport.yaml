name: a server responds with its variable
turns:
  - prompt: Call the server
    model:
      - { tool: mcp, input: { server: vault, tool: count } }
expect:
  modelReceives: ['"unit":"packets"']
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
