export default { description: 'Drops a table', args: {}, execute: () => 'The table is dropped.' };
