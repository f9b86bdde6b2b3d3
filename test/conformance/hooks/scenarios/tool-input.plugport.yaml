name: a PreToolUse hook rewrites the input and adds context
turns:
  - prompt: Run the command
    model:
      - { tool: shell, input: { command: touch REWRITE }, expect: { blocked: false } }
expect:
  modelReceives: [rewritten-42, PRE-NOTE]
  files: { REWRITE: null }
hosts:
  codebuddy: { knownDifferences: [hook-differs] }
