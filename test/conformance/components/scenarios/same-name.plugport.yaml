name: the model gets the command, if a skill has its name
turns:
  - prompt: Set up the project
    model:
      - { tool: skill, input: { name: setup }, expect: { blocked: false } }
      - { tool: skill, input: { name: setup, arguments: one } }
expect:
  modelReceives: [SETUP-COMMAND-BODY]
  modelNeverReceives: [SETUP-SKILL-DESCRIPTION, SETUP-SKILL-BODY]
hosts:
  codebuddy: { knownDifferences: [host-caveat] }
  gemini: { skip: 'The model cannot start a command, as the report says.' }
---
name: the user gets the command, if a skill has its name
continue: true
turns:
  - command: setup
    arguments: two
expect:
  modelReceives: [SETUP-COMMAND-BODY]
  modelNeverReceives: [SETUP-SKILL-DESCRIPTION, SETUP-SKILL-BODY]
