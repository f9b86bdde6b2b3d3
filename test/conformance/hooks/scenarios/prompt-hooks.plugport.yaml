name: UserPromptSubmit adds context, and its message to the user does not reach the model
turns:
  - prompt: ANNOTATE this prompt
expect:
  modelReceives: [PROMPT-NOTE]
  modelNeverReceives: [USER-MESSAGE]
---
name: context that is within the limit of the source host arrives whole
continue: true
turns:
  - prompt: ELABORATE on this prompt
expect:
  modelReceives: [MIDDLE-NOTE]
---
name: UserPromptSubmit blocks a prompt
continue: true
turns:
  - prompt: REFUSE this prompt
expect:
  modelNeverReceives: [REFUSE this prompt]
---
name: UserPromptSubmit receives a command as it was typed on the source host
continue: true
turns:
  - command: say
    arguments: this
expect:
  modelReceivesOnce: [TYPED-COMMAND-NOTE]
hosts:
  copilot: { knownDifferences: [hook-differs] }
  gemini: { knownDifferences: [hook-differs] }
