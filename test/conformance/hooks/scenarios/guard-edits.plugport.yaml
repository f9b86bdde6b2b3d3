name: a guard can apply an edit to its file
files: { licensed.js: "  // LICENSE\n  one\n\ntwo\n" }
turns:
  - prompt: Edit the file
    model:
      - { tool: read, input: { path: licensed.js } }
      - { tool: edit, input: { path: licensed.js, oldText: '  // LICENSE', newText: zero }, expect: { blocked: true } }
      - { tool: edit, input: { path: licensed.js, oldText: two, newText: '2' }, expect: { blocked: false } }
expect:
  modelReceives: [The license must stay.]
  files: { licensed.js: "  // LICENSE\n  one\n\n2\n" }
---
name: an edit that matches its file only approximately is not applied
continue: true
files: { loose.js: "  // LICENSE\n  one\n" }
turns:
  - prompt: Edit the file approximately
    model:
      - { tool: read, input: { path: loose.js } }
      - { tool: edit, input: { path: loose.js, oldText: "// LICENSE\none", newText: one } }
      - { tool: edit, input: { path: loose.js, oldText: '// LICENSE ', newText: zero } }
expect:
  files: { loose.js: "  // LICENSE\n  one\n" }
