import type { Agent, Format, Instruction, SourceLocation, Plugin, ToolPolicy } from './types.ts';

export function createFileLocation(file: string): SourceLocation {
  return { file, line: 1, column: 1 };
}

export function createEmptyToolPolicy(): ToolPolicy {
  return { denied: [], ask: [], preApproved: [] };
}

export function createEmptyInstruction(name: string, place: SourceLocation): Instruction {
  return {
    name,
    prompt: [],
    aliases: [],
    argumentNames: [],
    invocation: { user: true, model: true },
    tools: createEmptyToolPolicy(),
    skills: [],
    hooks: [],
    place,
    places: {},
    extras: [],
  };
}

export function createEmptyAgent(name: string, place: SourceLocation): Agent {
  return {
    name,
    prompt: [],
    mode: 'subagent',
    tools: createEmptyToolPolicy(),
    skills: [],
    hooks: [],
    place,
    places: {},
    extras: [],
  };
}

export function createEmptyPlugin(name: string, format: Format, place: SourceLocation): Plugin {
  return {
    name,
    format,
    layout: 'plugin',
    root: '',
    manifest: { place, places: {}, extras: [] },
    commands: [],
    skills: [],
    agents: [],
    hooks: [],
    mcpServers: [],
    lspServers: [],
    outputStyles: [],
    tools: [],
    modules: [],
    bin: [],
    settings: [],
    options: [],
    dependencies: [],
    persistentData: [],
    opaque: [],
    files: [],
  };
}
