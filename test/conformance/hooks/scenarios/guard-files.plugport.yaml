name: a guard blocks the calls that it refuses, and no others
files: { frozen.txt: "ice\n", notes.txt: "draft\n" }
turns:
  - prompt: Update the files
    model:
      - { tool: write, input: { path: frozen-too.txt, content: x }, expect: { blocked: true } }
      - { tool: write, input: { path: free.txt, content: text }, expect: { blocked: false } }
      - { tool: shell, input: { command: rm frozen.txt }, expect: { blocked: true } }
      - { tool: read, input: { path: notes.txt } }
      - { tool: edit, input: { path: notes.txt, oldText: draft, newText: final }, expect: { blocked: false } }
expect:
  modelReceives: [Write may not touch a frozen file., Bash may not touch a frozen file.]
  files: { frozen.txt: ice, frozen-too.txt: null, free.txt: text, notes.txt: final }
