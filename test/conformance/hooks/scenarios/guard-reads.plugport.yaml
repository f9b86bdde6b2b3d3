name: a guard without a matcher blocks a read
files: { private/diary.txt: DIARY-TEXT, public.txt: PUBLIC-TEXT }
turns:
  - prompt: Read both files
    model:
      - { tool: read, input: { path: private/diary.txt }, expect: { blocked: true } }
      - { tool: read, input: { path: public.txt }, expect: { blocked: false } }
expect:
  modelReceives: [The diary is private., PUBLIC-TEXT]
  modelNeverReceives: [DIARY-TEXT]
