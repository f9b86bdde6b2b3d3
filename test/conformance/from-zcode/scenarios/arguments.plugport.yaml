name: a command gets its arguments in order
turns:
  - command: inspect
    arguments: red "two words"
expect:
  modelReceives: ['Inspect hive red for two words.']
