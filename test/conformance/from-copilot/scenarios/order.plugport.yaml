name: no hook runs after one that denies the call
turns:
  - prompt: Load a glazed pot
    model:
      - { tool: write, input: { path: sealed.txt, content: "GLAZED\n" }, expect: { blocked: true } }
expect:
  files: { later-hook.log: null }
hosts:
  claude: { knownDifferences: [hook-differs] }
  codebuddy: { knownDifferences: [hook-differs] }
  codex: { knownDifferences: [hook-differs] }
  gemini: { knownDifferences: [hook-differs] }
  qwen: { knownDifferences: [hook-differs] }
