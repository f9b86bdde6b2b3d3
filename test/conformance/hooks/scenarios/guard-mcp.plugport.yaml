name: a guard receives the name of an MCP tool with its hyphens
turns:
  - prompt: Drop the table
    model:
      - { tool: mcp, input: { server: db, tool: drop-table }, expect: { blocked: true } }
expect:
  modelReceives: [mcp__plugin_hook-kit_db__drop-table is forbidden.]
  modelNeverReceives: [The server ran drop-table.]
