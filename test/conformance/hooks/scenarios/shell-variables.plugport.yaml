name: the shell has what each SessionStart hook exported
turns:
  - prompt: Save the bearings
    model:
      - {
          tool: shell,
          input: { command: sh -c 'printenv BEARINGS CLAUDE_PLUGIN_ROOT | xargs -n1 | sort -u > bearings.txt' },
        }
hosts:
  codebuddy: { knownDifferences: [hook-differs] }
  codex: { knownDifferences: [hook-differs] }
  copilot: { knownDifferences: [hook-differs] }
  gemini: { knownDifferences: [hook-differs] }
  qwen: { knownDifferences: [hook-differs] }
