name: a read-only agent is offered no tool that writes
turns:
  - prompt: Delegate the work
    model:
      - tool: agent
        input: { name: botanist }
        expect: { toolsOffered: [read], toolsNeverOffered: [write, edit, shell, agent] }
expect:
  modelReceives: [You are the botanist.]
hosts:
  codex: { knownDifferences: [unsafe-allowed] }
  opencode: { skip: 'Version 1 cannot install its plugin SDK offline, and version 2 loads no code of version 1.' }
