import { isMap, isNode, isScalar, isSeq, parseAllDocuments, type Document } from 'yaml';
import { createDataNode } from '../../syntax/data-node.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { findPasteArtifact } from '../../syntax/paste-artifacts.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { scenarioInvalid } from '../../diagnostics/codes/testing.ts';
import { collectRefusal, Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { parseWithSchema } from '../../diagnostics/schema-errors.ts';
import type { SourceLocation } from '../../ir/types.ts';
import type { DocumentPath, Scenario } from './scenario.ts';
import { scenarioSchema } from './schema.ts';

const MAX_ERROR_COUNT = 20;

/** The offset of the value at `path`, or of its key in a map. If the value is missing, that of its nearest parent. */
function findOffset(document: Document, path: DocumentPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** Adds each schema error to `diagnostics`. Throws a `Refusal` if the document is not valid YAML. */
function parseScenario(
  document: Document,
  getLocation: (offset: number) => SourceLocation,
  diagnostics: Diagnostic[],
): Scenario | undefined {
  const locate = (path: DocumentPath = []): SourceLocation => getLocation(findOffset(document, path));
  const [syntaxError] = document.errors;
  if (syntaxError)
    throw new Refusal(
      scenarioInvalid(getLocation(syntaxError.pos[0]), {
        cause: `this is not valid YAML. ${syntaxError.message}.`,
        hint: 'Check the indentation, and put text that contains `: ` or ` #` in quotes.',
      }),
    );
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw new Refusal(scenarioInvalid(locate(), { cause: `${getErrorMessage(error)}.` }));
  }
  // `createDataNode` enforces the nesting limit, which also stops an alias that contains itself.
  const { data, errors } = parseWithSchema(scenarioSchema, createDataNode(value, locate()).value, 'the scenario');
  if (!errors) return { ...data, locate };
  const schemaErrors = errors
    .slice(0, MAX_ERROR_COUNT)
    .map(({ path, cause, hint }) => scenarioInvalid(locate(path), { cause: `${cause}.`, hint }));
  diagnostics.push(...schemaErrors.toSorted((a, b) => a.line - b.line || a.column - b.column));
  return undefined;
}

/** Parses each YAML document of `text` as a scenario. An invalid one adds an error to `diagnostics`. */
export function parseScenarios(rawText: string, file: string, diagnostics: Diagnostic[]): Scenario[] {
  // YAML allows a lone carriage return as a line break, and the library does not.
  const text = rawText.replace(/\r(?!\n)/g, '\n');
  const getLocation = createLocationTracker(text, createFileLocation(file));
  const documents = parseAllDocuments(text, { merge: true, prettyErrors: false, logLevel: 'silent' }).filter(
    ({ contents, errors }) =>
      errors.length > 0 || !(contents === null || (isScalar(contents) && contents.value === null)),
  );
  if (documents.length === 0)
    diagnostics.push(scenarioInvalid(createFileLocation(file), { cause: 'the file is empty.' }));
  const artifact = documents.some(({ errors }) => errors.length > 0) && findPasteArtifact(text, file);
  if (artifact) diagnostics.push(scenarioInvalid(artifact.location, { ...artifact, cause: `${artifact.cause}.` }));
  return (artifact ? [] : documents).flatMap((document, index) => {
    const scenario = collectRefusal(diagnostics, () => parseScenario(document, getLocation, diagnostics));
    if (scenario?.continue && index === 0)
      diagnostics.push(
        scenarioInvalid(scenario.locate(['continue']), {
          cause: 'the first scenario of a file has nothing to continue.',
        }),
      );
    return scenario ?? [];
  });
}
