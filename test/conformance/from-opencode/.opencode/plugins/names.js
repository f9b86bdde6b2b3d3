function deny(reason) {
  throw new Error(`GUARD ${reason}`);
}

export const Guard = async ({ $ }) => ({
  'tool.execute.before': async ({ tool }, { args }) => {
    // Static analysis cannot see this name, so the hook must receive it at run time.
    if (tool === ['drop', 'table'].join('-')) deny('tool');
    if (tool === 'task' && ['ops', 'general'].includes(args.subagent_type)) deny(args.subagent_type);
    if (tool === 'skill' && args.name === 'deploy') deny('skill');
    if (tool !== 'bash' || !args.command.includes('release')) return;
    if ((await $`[[ -f FREEZE ]] &> /dev/null`.nothrow()).exitCode === 0) deny('freeze');
  },
});
