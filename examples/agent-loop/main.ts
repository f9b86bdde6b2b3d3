// Runs plugins of five formats in one agent. From the repository's root: node examples/agent-loop/main.ts
import path from 'node:path';
import { createRuntime, runProcess } from 'plugport/runtime';
import { startAgent, type Model } from './agent.ts';

const project = path.join(import.meta.dirname, 'project');

/** A stand-in for a model: it makes these moves in order, and answers with the last thing that it was told. */
const moves: ({ tool: string; input: Record<string, string> } | 'answer')[] = [
  { tool: 'Read', input: { file_path: '.env' } },
  { tool: 'mcp__plugin_glossary_terms__define', input: { term: 'IR' } },
  'answer',
  { tool: 'Skill', input: { skill: 'summarize' } },
  { tool: 'mcp__plugin_glossary_terms__define', input: { term: 'IR' } },
  { tool: 'Read', input: { file_path: 'OLD.md' } },
];
const model: Model = async (messages) => {
  const move = moves.shift() ?? 'answer';
  return move === 'answer' ? { text: `In short: ${messages.at(-1)?.text.replace(/^In short: /, '')}` } : move;
};

const runtime = await createRuntime({
  project,
  plugins: ['guard', 'status', 'glossary', 'notes', 'redirect'].map((name) => `../plugins/${name}`),
  store: false,
  host: { runShell: runProcess },
});
try {
  const show = (label: string, text: string): void => console.log(`${label.padEnd(9)} ${text}`);
  for (const { id, definition } of runtime.plugins) show('plugin', `${id} (${definition.format})`);
  const agent = await startAgent(runtime, project, model, show);
  await agent.ask('/brief Ada');
  await agent.ask('/d OLD.md');
  for (const { severity, message } of runtime.diagnostics) show(severity, message);
} finally {
  await runtime.close();
}
