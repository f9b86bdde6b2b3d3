name: a skill names another with Codex's prefix
turns:
  - command: rigging
expect:
  modelReceives: ['Tie the bridle, then run']
---
name: the model cannot load a skill that only the user may invoke
continue: true
turns:
  - prompt: Order the cloth yourself
    model:
      - { tool: skill, input: { name: order }, expect: { blocked: true } }
