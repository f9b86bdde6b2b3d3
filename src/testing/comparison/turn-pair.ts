import type { HostPlugin } from '../host-plugin.ts';
import type { TurnRecord } from '../playback/record-turn.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import type { Turn } from '../scenarios/schema.ts';
import type { CauseFinder } from './causes.ts';

/** One turn on the source host (`expected`) and on the host of `port` (`actual`). */
export interface TurnPair {
  scenario: Scenario;
  port: HostPlugin;
  turn: Turn;
  expected: TurnRecord;
  actual: TurnRecord;
  causes: CauseFinder;
  /** Rewrites a line of the source with the port's names. */
  translateLine: (line: string) => string;
}
