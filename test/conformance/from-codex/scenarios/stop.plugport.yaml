name: a Stop hook continues the turn
turns:
  - prompt: Finish the kite
    model: [{ text: NO-TAIL }]
expect:
  modelReceives: [Add a tail.]
