// Pages and components import browser libraries as `npm:name`; see loaders/site/framework/libraries.ts.

declare module "npm:@observablehq/plot" {
  export * from "@observablehq/plot";
}
declare module "npm:@observablehq/inputs";
declare module "npm:arquero" {
  export * from "arquero";
}
declare module "npm:d3" {
  export * from "d3";
}
declare module "npm:htl" {
  interface Tag<Made> {
    <T extends Made = Made>(strings: TemplateStringsArray, ...values: unknown[]): T;
    fragment(strings: TemplateStringsArray, ...values: unknown[]): DocumentFragment;
  }
  export const html: Tag<HTMLElement>;
  export const svg: Tag<SVGElement>;
}
declare module "npm:@duckdb/duckdb-wasm" {
  export * from "@duckdb/duckdb-wasm";
}
declare module "npm:apache-arrow" {
  export * from "apache-arrow";
}
declare module "observablehq:stdlib" {
  export function FileAttachment(name: string): {url(): Promise<string>; arrayBuffer(): Promise<ArrayBuffer>};
}
declare module "*/survey/claims.js" {
  /** The definitions of those slugs, or of every finding. */
  export function findings(slugs?: string[]): Promise<import("../core/claims/finding.js").Finding[]>;
}
