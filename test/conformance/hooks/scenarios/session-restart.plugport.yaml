name: a resumed session has its history and its guard
turns:
  - prompt: ANNOTATE this, and print a word
    model:
      - { tool: shell, input: { command: printf 'lighthouse%s' keeper } }
  - resume: true
  - prompt: Remove the file
    model:
      - { tool: shell, input: { command: rm frozen.txt }, expect: { blocked: true } }
    expect:
      modelReceives: [lighthousekeeper]
      modelReceivesOnce: [Angles are in degrees., The watchword is curlew.]
hosts:
  codebuddy: { knownDifferences: [host-caveat] }
  copilot: { skip: 'It forgets start-up context on resume, as the report says.' }
  gemini: { skip: 'It does not keep start-up context in a resumed session, as the report says.' }
  qwen: { skip: 'It does not keep start-up context in a resumed session, as the report says.' }
---
name: start-up context and a loaded skill are there after compaction
continue: true
turns:
  - prompt: Load the rules
    model:
      - { tool: skill, input: { name: weave } }
  - compact: true
  - prompt: Continue
    expect:
      modelReceives: [Angles are in degrees.]
      modelReceivesOnce: [Every row is woven left to right.]
hosts:
  codebuddy: { knownDifferences: [host-caveat] }
  codex: { knownDifferences: [host-caveat] }
  copilot: { skip: 'It forgets start-up context on compaction, as the report says.' }
  gemini: { skip: 'It does not fire SessionStart after compaction, as the report says.' }
  qwen: { knownDifferences: [host-caveat] }
