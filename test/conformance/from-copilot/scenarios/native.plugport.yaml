name: a rule and the session context arrive, and a command gets its arguments in order
turns:
  - command: fire
    arguments: stoneware "ash glaze"
expect:
  modelReceives: ['Fire stoneware with ash glaze.']
  modelReceivesOnce: [Give kiln temperatures in degrees Celsius., The kiln is cold.]
---
name: guards under both event names block only what they match
turns:
  - prompt: Load the kiln
    model:
      - { tool: write, input: { path: sealed.txt, content: "x\n" }, expect: { blocked: true } }
      - { tool: write, input: { path: open.txt, content: "x\n" }, expect: { blocked: false } }
      - { tool: shell, input: { command: touch quench }, expect: { blocked: true } }
      - { tool: shell, input: { command: touch cool }, expect: { blocked: false } }
expect:
  modelReceives: [The kiln is sealed.]
  files: { sealed.txt: null, open.txt: "x\n", quench: null, cool: '' }
---
name: a guard that exits with 1 blocks the call
turns:
  - prompt: Load a cracked pot
    model:
      - { tool: write, input: { path: cracked.txt, content: "x\n" }, expect: { blocked: true } }
expect:
  files: { cracked.txt: null }
---
name: a server starts in the plugin root and responds with its variable
turns:
  - prompt: Call the server
    model:
      - { tool: mcp, input: { server: pyrometer, tool: measure } }
expect:
  modelReceives: ['"unit":"celsius"']
