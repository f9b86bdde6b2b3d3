import type { Behavior } from '../../ir/behaviors.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import { fieldUnsupported } from '../../diagnostics/codes/porting.ts';
import type { Json, SourceLocation } from '../../ir/types.ts';
import type { PortContext, Placement } from './port-context.ts';
import type { PrintedBody } from './body-state.ts';

export type FrontmatterFields = Record<string, Json | undefined>;

/** Accumulates the frontmatter fields that the target supports, and reports the omitted ones. */
export class FrontmatterBuilder {
  readonly placement: Placement;
  readonly body: PrintedBody;
  readonly port: PortContext;
  readonly fields: FrontmatterFields = {};

  constructor(placement: Placement, body: PrintedBody, port: PortContext) {
    this.placement = placement;
    this.body = body;
    this.port = port;
  }

  isSupported(field: string): boolean {
    const { dialect, capabilities, isSourceHost } = this.port;
    const { kind } = this.placement;
    const needsFork = kind === 'skill' && !isSourceHost && capabilities.forkOnly?.includes(field);
    return dialect.fields[kind].includes(field) && (!needsFork || this.fields.context === 'fork');
  }

  getLocation(key: string): SourceLocation {
    return this.placement.component.places[key] ?? this.placement.component.place;
  }

  /** Sets `field`, whose name in the IR is `key`. An `effect` of `shown` means that the field is display-only. */
  setField(field: string, value: Json | undefined, key = field, effect: 'acts' | 'shown' = 'acts'): void {
    const { report, dialect } = this.port;
    if (value === undefined) return;
    if (this.isSupported(field)) this.fields[field] = value;
    else if (effect === 'shown')
      this.reportAdjusted(field, `only affects the display, and ${dialect.title} has no such field`, key);
    else
      report.markPartial(
        this.placement.component,
        fieldUnsupported(this.getLocation(key), { field, host: dialect.title }),
      );
  }

  reportAdjusted(field: string, difference: string, key = field): void {
    this.port.report.addDiagnostic(codes.fieldAdjusted(this.getLocation(key), { field, difference }));
  }

  reportDifference(key: string, difference: string, alternative?: string, affects?: Behavior[]): void {
    this.port.report.markPartial(
      this.placement.component,
      codes.behaviourDiffers(this.getLocation(key), { difference, alternative, affects }),
    );
  }

  reportUnsafe(key: string, loss: string): void {
    this.port.report.markUnsafe(this.placement.component, 'partial', this.getLocation(key), loss);
  }

  get componentLabel(): string {
    return `the ${this.placement.sourceKind} \`${this.placement.component.name}\``;
  }
}
