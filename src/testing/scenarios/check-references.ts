// The checks of a scenario that its schema cannot express, most of them against the plugin.
import { DIAGNOSTIC_REGISTRY } from '../../diagnostics/codes/registry.ts';
import { scenarioInvalid } from '../../diagnostics/codes/testing.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { formatAlternatives } from '../../diagnostics/schema-errors.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import type { Plugin } from '../../ir/types.ts';
import { listCalls, type DocumentPath, type Scenario } from './scenario.ts';
import type { Expectation } from './schema.ts';

function checkScenario(scenario: Scenario, plugin: Plugin): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const addError = (path: DocumentPath, cause: string, hint?: string): void =>
    void diagnostics.push(scenarioInvalid(scenario.locate(path), { cause, hint }));
  const checkName = (
    path: DocumentPath,
    name: string | undefined,
    noun: string,
    components: { name: string }[],
  ): void => {
    const names = components.map((component) => component.name);
    if (name === undefined || names.includes(name)) return;
    const hint = formatAlternatives(name.replace(/^\//, '').replace(`${plugin.name}:`, ''), names, 'names');
    addError(path, `\`${plugin.name}\` has no ${noun} \`${name}\`.`, hint);
  };
  const checkExpectation = (path: DocumentPath, { listed = [], serversConnected = [] }: Expectation = {}): void => {
    for (const [index, name] of listed.entries())
      checkName([...path, 'listed', index], name, 'command, skill or agent', listRunnableComponents(plugin));
    for (const [index, name] of serversConnected.entries())
      checkName([...path, 'serversConnected', index], name, 'MCP server', plugin.mcpServers);
  };
  const instructions = [...plugin.commands, ...plugin.skills];

  for (const [index, turn] of scenario.turns.entries()) {
    const turnPath = ['turns', index];
    if (index === 0 && !scenario.continue && (turn.compact || turn.resume))
      addError(turnPath, 'there is no conversation before the first turn.');
    checkName([...turnPath, 'command'], turn.command, 'command or skill', instructions);
    checkExpectation([...turnPath, 'expect'], turn.expect);
    for (const { step, path } of listCalls(turn.model, turnPath)) {
      const namePath = [...path, 'input', 'name'];
      if (step.tool === 'skill') checkName(namePath, step.input.name, 'command or skill', instructions);
      if (step.tool === 'agent') checkName(namePath, step.input?.name, 'agent', plugin.agents);
      if (step.tool === 'custom') checkName(namePath, step.input.name, 'custom tool', plugin.tools);
      if (step.tool === 'mcp')
        checkName([...path, 'input', 'server'], step.input.server, 'MCP server', plugin.mcpServers);
    }
  }
  checkExpectation(['expect'], scenario.expect);
  if (scenario.continue && scenario.env) addError(['env'], '`env` needs a host start, so it excludes `continue`.');
  for (const [index, source] of (scenario.ignore ?? []).entries()) {
    try {
      new RegExp(source);
    } catch (error) {
      addError(['ignore', index], `${getErrorMessage(error)}.`);
    }
  }
  for (const [host, { knownDifferences = [] }] of Object.entries(scenario.hosts ?? {})) {
    for (const [index, code] of knownDifferences.entries()) {
      if (DIAGNOSTIC_REGISTRY.has(code)) continue;
      const hint = formatAlternatives(code, [...DIAGNOSTIC_REGISTRY.keys()], 'codes');
      addError(['hosts', host, 'knownDifferences', index], `\`${code}\` is not a diagnostic code.`, hint);
    }
  }
  return diagnostics;
}

export function checkScenarios(scenarios: readonly Scenario[], plugin: Plugin): Diagnostic[] {
  const duplicates = [...Map.groupBy(scenarios, ({ name }) => name).values()].flatMap((group) => group.slice(1));
  return [
    ...scenarios.flatMap((scenario) => checkScenario(scenario, plugin)),
    ...duplicates.map((scenario) =>
      scenarioInvalid(scenario.locate(['name']), { cause: `another scenario is also named \`${scenario.name}\`.` }),
    ),
  ];
}
