name: a hook reads the file of a skill, from which a port removes a key
turns:
  - prompt: Finish the pot
    model:
      - { tool: shell, input: { command: echo foot } }
expect:
  modelReceives: [Trim when the clay is leather-hard.]
hosts:
  claude: { knownDifferences: [used-file-changed] }
  codebuddy: { knownDifferences: [used-file-changed] }
  codex: { knownDifferences: [used-file-changed] }
  copilot: { knownDifferences: [used-file-changed] }
  qwen: { knownDifferences: [used-file-changed] }
