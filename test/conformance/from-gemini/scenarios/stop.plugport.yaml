name: AfterAgent gets the prompt of the turn, also after it has continued that turn
turns:
  - prompt: Load the kiln
    model: [{ text: DRAFT-1 }, { text: DRAFT-2 }]
expect:
  modelReceives: ['Retry 1 of: Load the kiln', 'Retry 2 of: Load the kiln']
