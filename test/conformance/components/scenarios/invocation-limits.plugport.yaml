name: the model is not told of what only the user may invoke
turns:
  - prompt: List the skills
expect:
  modelNeverReceives: [USER-COMMAND-DESCRIPTION, USER-SKILL-DESCRIPTION, USER-FORK-DESCRIPTION, FLAG-ONE-DESCRIPTION]
---
name: the model is told of what it may invoke, with descriptions verbatim
continue: true
turns:
  - prompt: List the other skills
expect:
  modelReceives:
    - Repeats its arguments
    - MODEL-SKILL-DESCRIPTION
    - FLAG-ZERO-DESCRIPTION
    - FLAG-NO-DESCRIPTION
    - Literal {env:HOME} {file:./absent} $(echo a) 日本語
hosts:
  codebuddy: { skip: 'It lists skills in the description of a tool, which no expectation covers.' }
  codex: { skip: 'It lists skills without their descriptions, as the report says.' }
  gemini: { skip: 'It does not list commands to the model, as the report says.' }
---
name: the model cannot load what only the user may invoke
continue: true
turns:
  - prompt: Load each skill
    model:
      - { tool: skill, input: { name: launch }, expect: { blocked: true } }
      - { tool: skill, input: { name: manual }, expect: { blocked: true } }
      - { tool: skill, input: { name: manual-fork }, expect: { blocked: true } }
expect:
  modelNeverReceives: ['Launching $', MANUAL-BODY, MANUAL-FORK-BODY]
---
name: the user invokes a user-only skill
continue: true
turns:
  - command: manual
expect:
  modelReceives: [MANUAL-BODY]
hosts:
  codebuddy: { knownDifferences: [host-caveat] }
---
name: the model loads a model-only skill
continue: true
turns:
  - prompt: Load the skill
    model:
      - { tool: skill, input: { name: lore }, expect: { blocked: false } }
    expect:
      modelReceives: [LORE-BODY]
