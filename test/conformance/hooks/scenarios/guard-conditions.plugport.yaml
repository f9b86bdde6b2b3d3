name: a guard with a matcher list, a condition and arguments sends only its stderr
turns:
  - prompt: Print two words
    model:
      - { tool: shell, input: { command: echo conditional }, expect: { blocked: true } }
      - { tool: shell, input: { command: echo free-$((6*7)) }, expect: { blocked: false } }
expect:
  modelReceives: [CONDITION-REASON, free-42]
  modelNeverReceives: [STDOUT-42]
