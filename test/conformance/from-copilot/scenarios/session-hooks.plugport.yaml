name: sessionStart fires once, and sessionEnd does not fire after a prompt
turns:
  - prompt: Check the kiln
expect:
  files: { session.log: start }
