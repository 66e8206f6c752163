// What `src/html/schema.rs` writes.

/** Function, line and column. */
export type Place = [number, number, number];

export interface Run {
  title: string;
  duration: number;
  sliceMs: number;
  slices: number;
  sourcesLeftOut: boolean;
  isJavascript: boolean;
  notes: string[];
  remarks: {
    ticks: string | null;
    findings: string;
    sites: string;
    shapes: string | null;
    findingsShapes: string | null;
    deopts: string | null;
  };
  tiers: string[];
  isolates: Isolate[];
  packages: string[];
  scripts: { name: string; firstLine: number; firstColumn: number }[];
  functions: FunctionInfo[];
  frames: [tier: number, functions: number[]][];
  lines: [fn: number, line: number, ticks: number][];
  versions: Version[];
  findings: Finding[];
  sites: Site[];
  shapes: Shape[];
  properties: { name: string; stored: string; place: Place | null }[];
  steps: { parent: number | null; label: string; place: Place | null }[];
  deopts: Deopt[];
  types: TypedFunction[];
  trace: Trace | null;
}

export interface Isolate {
  pid: number | null;
  engine: string | null;
  start: number;
  end: number;
  interval: number | null;
  deopts: [slice: number, count: number][];
}

export interface FunctionInfo {
  name: string;
  script: number | null;
  package: number;
  line: number;
  column: number;
  home: string;
  keepsTicks: boolean;
}

export interface Version {
  function: number;
  isolate: number;
  tier: number;
  osr: boolean;
  size: number;
  created: number;
  ended: number | null;
  deopt: number | null;
  ticks: number;
}

export interface Explained {
  title: string;
  function: number | null;
  place: Place | null;
  cause: string | null;
  ticks: number;
}

export interface Finding extends Explained {
  sites: number[];
  deopt: number | null;
}

export interface Site extends Explained {
  state: string;
  notable: boolean;
  misses: number;
  precision: 'site' | 'function' | 'none';
  keys: string[];
  slowReason: string | null;
  history: [from: string, to: string, first: number, count: number][];
  shapeCount: number;
  shapes: number[];
}

export interface Shape {
  type: string;
  known: boolean;
  kind: string;
  place: Place | null;
  properties: number[];
  step: number;
}

export interface Deopt extends Explained {
  kind: string;
  reason: string;
  class: string;
  count: number;
  first: number;
  last: number;
  inlinedAt: Place[];
}

export interface TypedFunction {
  name: string;
  script: number;
  line: number;
  calls: number;
  sites: { label: string; names: string; detail: string; mixed: boolean; line: number; column: number }[];
}

export interface Trace {
  threads: string[];
  kinds: [name: string, category: string, count: number, total: number, longest: number][];
  spans: [kind: number, thread: number, start: number, length: number][];
  unmatched: number;
}
