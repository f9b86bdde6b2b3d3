import type { ZodType } from 'zod';
import { descriptorUnreadable } from '../../../diagnostics/codes/opencode-sources.ts';
import { Refusal } from '../../../diagnostics/diagnostic.ts';
import type { SourceLocation } from '../../../ir/types.ts';

/** Users may edit a port's descriptor, so it is validated like any other input. */
export function parseDescriptorValue<Value>(schema: ZodType<Value>, value: unknown, place: SourceLocation): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Refusal(
    descriptorUnreadable(place, { reason: `is not valid at \`${issue?.path.join('.')}\`: ${issue?.message}` }),
  );
}
