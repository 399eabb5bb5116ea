// The build supplies this module: see ../build.

/** An element as tag, attributes and children, or a text. */
export type Tree = string | [string, Record<string, string>, ...Tree[]];

/** The idle chat, with each sentence as {{key}}. */
export const shell: Tree;
/** The rules that it needs. */
export const style: string;
/** The English sentences that the loader needs. */
export const english: Record<string, string>;
export function wasmURL(): URL;
/** Where each shipped language is, by its code. */
export const languageURLs: Record<string, () => URL>;

export interface Go {
  env: Record<string, string>;
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
  _scheduledTimeouts: Map<number, number>;
  _resume(): void;
}
/** Runs the toolchain's wasm_exec.js with `scope` as its globalThis. */
export function newGo(scope: object): Go;
