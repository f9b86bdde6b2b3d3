name: the errors of a server reach the model
turns:
  - prompt: Open the charts
    model:
      - { tool: mcp, input: { server: survey, tool: reject-request } }
      - { tool: mcp, input: { server: survey, tool: report-error } }
expect:
  modelReceives: [The chart is unknown., The chart is out of date.]
---
name: a result has text and structured content
continue: true
turns:
  - prompt: Measure the depth
    model:
      - { tool: mcp, input: { server: survey, tool: measure-depth } }
      - { tool: mcp, input: { server: survey, tool: measure-tide } }
hosts:
  codebuddy: { knownDifferences: [behaviour-differs] }
  copilot: { knownDifferences: [behaviour-differs] }
  gemini: { knownDifferences: [behaviour-differs] }
  opencode: { knownDifferences: [behaviour-differs] }
  qwen: { knownDifferences: [behaviour-differs] }
---
name: a server asks the user for input
continue: true
turns:
  - prompt: Choose a berth
    model:
      - { tool: mcp, input: { server: survey, tool: ask-berth } }
hosts:
  codebuddy: { knownDifferences: [behaviour-differs] }
  gemini: { knownDifferences: [behaviour-differs] }
  opencode: { knownDifferences: [behaviour-differs] }
  qwen: { knownDifferences: [behaviour-differs] }
---
name: a result has two text blocks
continue: true
turns:
  - prompt: List the buoys
    model:
      - { tool: mcp, input: { server: survey, tool: list-buoys } }
expect:
  modelReceives: [The red buoy is lit., The green buoy is dark.]
hosts:
  copilot: { knownDifferences: [host-caveat] }
