name: a script without the executable bit runs only in a port, as its report says
turns:
  - prompt: Land the kite
    model:
      - { tool: shell, input: { command: echo landed } }
hosts:
  claude: { knownDifferences: [executable-bit-added] }
  codebuddy: { knownDifferences: [executable-bit-added] }
  copilot: { knownDifferences: [executable-bit-added] }
  gemini: { knownDifferences: [executable-bit-added] }
  opencode: { knownDifferences: [executable-bit-added] }
  qwen: { knownDifferences: [executable-bit-added] }
