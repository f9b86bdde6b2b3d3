name: a hook imports and reads other files of its plugin, and runs once per call
turns:
  - prompt: Stamp the log
    model:
      - { tool: write, input: { path: stamped.txt, content: x }, expect: { blocked: false } }
expect:
  files: { stamp.log: 1.0.0 Write }
