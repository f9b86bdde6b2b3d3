name: hooks rewrite a command, extend its output and add to the prompt
turns:
  - prompt: Print a word
    model:
      - { tool: shell, input: { command: echo colour-$((6*7)) }, expect: { blocked: false } }
expect:
  modelReceives: [color-42, This house spells it color., Answer in short sentences.]
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
