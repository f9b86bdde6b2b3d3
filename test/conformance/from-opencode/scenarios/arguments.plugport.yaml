name: a command gets its arguments in order
turns:
  - command: sow
    arguments: red "two words"
expect:
  modelReceives: ['Sow red in two words. Soil: moist']
hosts:
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
  codex: { knownDifferences: [block-requested] }
