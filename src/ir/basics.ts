import * as z from 'zod';
import { FORMATS } from './format.ts';

export const formatSchema = z.enum(FORMATS);

/** `file` is relative to the source's root, with forward slashes. Lines and columns start at 1. */
export const sourceLocationSchema = z
  .object({ file: z.string(), line: z.int().positive(), column: z.int().positive() })
  .meta({ id: 'Place' });
export type SourceLocation = z.infer<typeof sourceLocationSchema>;

export const jsonSchema = z.json();
export type Json = z.infer<typeof jsonSchema>;
export type JsonObject = { [key: string]: Json };

/** A field that the IR does not model. It is emitted again when the target is `format`. */
export const extraSchema = z
  .object({ format: formatSchema, key: z.string(), value: jsonSchema, place: sourceLocationSchema })
  .meta({ id: 'Extra' });
export type Extra = z.infer<typeof extraSchema>;

/** The source locations and extras of every component. `places` is keyed by IR field name. */
export const locationFields = {
  place: sourceLocationSchema,
  places: z.record(z.string(), sourceLocationSchema),
  extras: z.array(extraSchema),
};

/** A path inside a plugin. An IR file is input too, so it may not name anything outside. */
export const pluginPathSchema = z
  .string()
  .regex(/^(?!\/)(?![A-Za-z]:[\\/])(?!(?:.*[\\/])?\.\.(?:[\\/]|$))[^\0]+$/s, 'must stay inside the plugin');
