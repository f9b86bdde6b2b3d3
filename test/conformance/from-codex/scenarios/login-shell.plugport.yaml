name: a login shell finds the programs on the caller's PATH
turns:
  - prompt: Find the test runner
    model:
      - { tool: shell, input: { command: 'basename "$(command -v vitest)" > runner.txt' } }
expect:
  files: { runner.txt: vitest }
