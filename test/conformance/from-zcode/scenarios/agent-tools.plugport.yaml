name: a read-only agent is offered no tool that writes
turns:
  - prompt: Delegate the work
    model:
      - tool: agent
        input: { name: counter }
        expect: { toolsOffered: [read], toolsNeverOffered: [write, edit, shell, agent] }
expect:
  modelReceives: [You are the counter.]
hosts:
  codex: { knownDifferences: [unsafe-allowed] }
