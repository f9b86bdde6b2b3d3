// An OpenCode plugin: a read of the old notes gets the current ones.
export const Redirect = async () => ({
  'tool.execute.before': async (input: { tool: string }, output: { args: { filePath: string } }) => {
    if (input.tool === 'read') output.args.filePath = output.args.filePath.replace(/OLD\.md$/, 'NOTES.md');
  },
});
