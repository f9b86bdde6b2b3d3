name: the model loads a skill
turns:
  - prompt: Weave a row
    model:
      - { tool: skill, input: { name: weave }, expect: { blocked: false } }
expect:
  modelReceives:
    - Rows are woven from left to right.
    - The patterns are in ${pluginRoot}/patterns.
  listed: [route, weave, reader]
