name: a command gets its arguments in order
turns:
  - command: brew
    arguments: red "two words"
expect:
  modelReceives: ["Brew red for two words. The kettle says: boiling\nready"]
hosts:
  codex: { knownDifferences: [block-requested] }
