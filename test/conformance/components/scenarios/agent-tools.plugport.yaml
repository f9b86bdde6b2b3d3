name: an agent cannot call a tool that it does not list
files: { notes.txt: The tide turns at noon. }
turns:
  - prompt: Delegate the work
    model:
      - tool: agent
        input: { name: reader }
        model:
          - { tool: write, input: { path: copy.txt, content: copy }, expect: { blocked: true } }
          - { tool: shell, input: { command: touch copy.txt }, expect: { blocked: true } }
          - { tool: read, input: { path: notes.txt }, expect: { blocked: false } }
        expect: { toolsOffered: [read], toolsAllowed: [read] }
expect:
  modelReceives: [You read files and report what they contain., The tide turns at noon.]
  files: { copy.txt: null }
hosts:
  codex: { knownDifferences: [unsafe-allowed] }
---
name: an agent cannot call a server that it does not list
continue: true
turns:
  - prompt: Delegate the addition
    model:
      - tool: agent
        input: { name: reader }
        model:
          - tool: mcp
            input: { server: math, tool: add-numbers, arguments: { a: 1, b: 6 } }
            expect: { blocked: true }
expect:
  modelNeverReceives: [The sum is 7.]
hosts:
  codebuddy: { skip: The host refuses the call by ending the subagent with an error. }
  codex: { knownDifferences: [unsafe-allowed] }
---
name: each form of a tool list limits its agent
continue: true
turns:
  - prompt: Delegate to each agent
    model:
      - { tool: agent, input: { name: searcher }, expect: { toolsOffered: [read, grep], toolsAllowed: [read, grep] } }
      - { tool: agent, input: { name: lister }, expect: { toolsOffered: [glob], toolsAllowed: [glob] } }
      - { tool: agent, input: { name: triager }, expect: { toolsNeverOffered: [edit] } }
      - { tool: agent, input: { name: no-shell }, expect: { toolsOffered: [edit, write], toolsNeverOffered: [shell] } }
hosts:
  codex: { knownDifferences: [unsafe-allowed] }
