import * as fc from 'fast-check';

/** Asserts a property with a fixed seed. */
export const assertProperty = <Inputs>(property: fc.IRawProperty<Inputs>, numRuns = 500) =>
  fc.assert(property, { seed: 20270102, numRuns });

/** Generates text from `pieces` and a few arbitrary characters, which covers more parser branches than random text. */
export const createTextArbitrary = (pieces: string[], maxLength = 12) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 8 }, fc.string({ unit: 'grapheme', maxLength: 2 })),
      { maxLength },
    )
    .map((parts) => parts.join(''));
