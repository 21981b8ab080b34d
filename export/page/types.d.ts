// What export/src/page writes into a page. Ids are places in these lists, and -1 is none.

interface PageData {
  title: string;
  theme: "" | ThemeName;
  coloring: Coloring;
  legend: boolean;
  /** Empty unless a server follows the model. */
  version: string;
  themes: Record<ThemeName, Theme>;
  kinds: LegendEntry[];

  parts: Part[];
  links: [from: number, to: number, value: number][];
  highlights: number[];
  sheets: Sheet[];
  drawings: Drawing[];

  operators: [name: string, domain: string][];
  graphs: { label: string; owner: number; first: number; count: number; inputs: number[]; outputs: number[] }[];
  nodes: {
    names: Names;
    operators: number[];
    /** Tables in `texts`. */
    details: number[];
    inputCounts: number[];
    outputCounts: number[];
    /** The inputs and then the outputs of one node after another. */
    ports: number[];
    ms?: number[];
  };
  values: { names: Names; producers: number[]; facts: number[]; weights: number[] };
  /** The nodes that carry data, once for each call of the function that they lie in. */
  vertices: { nodes: number[]; scopes: number[]; parameters: number[]; macs: number[]; marks: [number, number][] };
  /** The exporter's path for each vertex. */
  modules: { names: Names };
  scopes: { holder: number; graph: number; facts: Record<number, number> }[];
  texts: string[];
  summary: string;
  findings: { severity: string; code: string; message: string; advice: string; nodes: number[]; values: number[] }[];
}

type ThemeName = "light" | "dark";
type Coloring = "kind" | "parameters" | "macs" | "ms";
type Point = [x: number, y: number];
type Rect = [x: number, y: number, width: number, height: number];

interface Names {
  shared: number[];
  rests: string;
}

interface Swatch {
  fill: string;
  border: string;
  text: string;
  smallText: string;
}

interface Theme extends Record<"paper" | "text" | "smallText" | "line" | "highlight", string> {
  frame: string;
  innerFrame: string;
  frameBorder: string;
  tones: Swatch[];
}

interface LegendEntry {
  tone: number;
  text: string;
}

/** A block or an operator. Those inside it follow it. Only a part that opens has a heading. */
interface Part {
  parent: number;
  parameters: number;
  macs: number;
  ms?: number;
  vertex?: number;
  /** Inside a repeat: what the first copy is called, in full and as captions have it. */
  module?: [full: string, shown: string];
  heading?: string;
  aside?: string;
  headingWidth?: number;
  asideWidth?: number;
  operators?: number;
  descendants?: number;
  fixed?: boolean;
  /** The vertices of each copy, with twins at the same place. */
  copies?: number[][];
  /** The module of each copy, if it has one to itself. */
  copyNames?: string[];
}

/** The inside of a part: a drawing, and what its boxes and edges stand for. */
interface Sheet {
  owner: number;
  drawing: number;
  open: number[];
  parts: number[];
  links: number[][];
  tensors: number[][];
}

interface BoxLooks {
  shape: "box" | "terminal" | "circle" | "dot" | "tag" | "frame";
  tone: number;
  heading: string;
  lines: string[];
  parent: number;
  stacked?: boolean;
  mark?: string;
  markWidth?: number;
  headingWidth?: number;
}

interface EdgeLooks {
  from: number;
  to: number;
  side?: boolean;
  main?: boolean;
  label?: string;
}

interface Drawing {
  looks: { boxes: BoxLooks[]; edges: EdgeLooks[] };
  layout: { size: Point; boxes: Rect[]; routes: Point[][]; labels: (Rect | null)[] };
}

// What the script makes of it.

interface SceneBox {
  looks: BoxLooks;
  rect: Rect;
  part: number;
  tensors: number[];
  /** The frames around it. */
  depth: number;
}

interface Wire {
  points: Point[];
  links: number[];
  side: boolean;
  arrow: boolean;
  label?: { text: string; at: Point };
}

/** Where edges cross the border of a sheet. */
interface Port {
  at: Point;
  links: Set<number>;
}

/** Sheets within sheets, as one picture. Frames come before what they hold. */
interface Scene {
  size: Point;
  boxes: SceneBox[];
  wires: Wire[];
  entries: Port[];
  exits: Port[];
}

/** `vertex` says which call of a function is meant. */
type Choice =
  | { kind: "block"; part: number }
  | { kind: "node"; node: number; vertex: number }
  | { kind: "tensors"; values: number[]; vertex: number };
