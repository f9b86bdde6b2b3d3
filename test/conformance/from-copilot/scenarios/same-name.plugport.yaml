name: a skill that has the plugin's name hides the command of that name
turns:
  - command: kiln
expect:
  modelReceives: [The kiln has three shelves.]
  modelNeverReceives: [This command is hidden.]
