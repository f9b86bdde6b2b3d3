name: a command gets its arguments in order
turns:
  - command: find
    arguments: red "two words"
expect:
  modelReceives: ['Find red from two words.']
