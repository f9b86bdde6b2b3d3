name: the model calls a tool of a server
turns:
  - prompt: Add two numbers
    model:
      - { tool: mcp, input: { server: math, tool: add-numbers, arguments: { a: 2, b: 40 } } }
expect:
  modelReceives: [The sum is 42.]
  serversConnected: [math, start-info]
---
name: a server gets its variables, their defaults and its literal text
continue: true
env: { SERVER_LABEL: late }
turns:
  - prompt: Describe the server
    model:
      - { tool: mcp, input: { server: start-info, tool: describe-start } }
expect:
  modelReceives:
    - label=late size=small
    - argument=it's {env:HOME} {file:./absent} $(echo a) 日本語
    - literal={env:HOME} {file:./absent} $(echo a) 日本語
