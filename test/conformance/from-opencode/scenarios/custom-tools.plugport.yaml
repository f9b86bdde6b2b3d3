name: a custom tool responds, and a guard receives its name and arguments
turns:
  - prompt: Call the tools
    model:
      - { tool: custom, input: { name: words, arguments: { text: a b a, unique: true } }, expect: { blocked: false } }
      - { tool: custom, input: { name: words, arguments: { text: '' } }, expect: { blocked: true } }
      - { tool: custom, input: { name: drop-table }, expect: { blocked: true } }
expect:
  modelReceives: [2 words, There is nothing to count., GUARD tool]
  modelNeverReceives: [The table is dropped.]
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
