name: an agent gets the plugin root and the skills that it lists, with or without the plugin prefix
turns:
  - prompt: Delegate to the agent with a skill
    model:
      - { tool: agent, input: { name: rooted } }
expect:
  modelReceives: ['ROOT=${pluginRoot}', PRELOADED-BODY, LORE-BODY]
hosts:
  codex: { knownDifferences: [behaviour-differs, unsafe-allowed] }
  copilot: { knownDifferences: [placeholder-unfilled] }
  gemini: { knownDifferences: [behaviour-differs] }
  qwen: { knownDifferences: [behaviour-differs, placeholder-unfilled] }
