import {gzipSync} from "node:zlib";
import fc from "fast-check";
import {expect, test} from "vitest";
import {webGunzip} from "../../../src/core/formats/text/bytes.js";
import {decodeText} from "../../../src/core/formats/text/decode.js";
import {streamJson} from "../../../src/core/formats/text/json-stream.js";
import {importSource} from "../../../src/core/import/open.js";
import {EVERY_FORMAT, fixture, kernelEvent, read, traceOf} from "../../support/imports.js";
import {rankTrace} from "../../support/traces.js";

async function* inParts(whole, size) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size);
}

const stream = (content, size = 97, bytes = 0) =>
  importSource({file: "file", bytes, parts: inParts(Buffer.from(content), size), gunzip: webGunzip, decodeText}, {});

test("a list's items and the object round it come back as JSON.parse gives them, wherever the text is cut", async () => {
  const tricky = fc.constantFrom('a"},{"b":', "},{", "c\\", ": NaN,]", "é𝒌\t");
  const item = fc.record({
    ph: tricky,
    args: fc.oneof(fc.jsonValue({maxDepth: 3}), fc.array(fc.record({text: tricky})))
  });
  const holds = async (traceEvents, indent, size) => {
    const text = JSON.stringify({a: [{b: 1}, {c: 2}], traceEvents, z: [{y: []}, {x: 1}, {w: 2}, {v: 3}]}, null, indent);
    const [items, objects] = [[], []];
    const reader = {listKey: "traceEvents", item: (one) => items.push(one), object: (one) => objects.push(one)};
    await streamJson({file: "file"}, inParts(text, size), reader, (piece) => piece);
    expect({...objects[0], traceEvents: items}).toEqual(JSON.parse(text));
  };
  const layout = [fc.constantFrom(0, 1, "\t"), fc.integer({min: 1, max: 300})];
  await fc.assert(fc.asyncProperty(fc.array(item, {maxLength: 12}), ...layout, holds), {seed: 16, numRuns: 150});
});

test("items are handed over while the text still comes", async () => {
  let [made, taken, lead] = [0, 0, 0];
  async function* texts() {
    yield '{"traceEvents": [';
    for (; made < 2000; made++) {
      lead = Math.max(lead, made - taken);
      yield '{"ph": "X"},';
    }
    yield "{}]}";
  }
  await streamJson(
    {file: "file"},
    texts(),
    {listKey: "traceEvents", item: () => taken++, object() {}},
    (piece) => piece
  );
  expect([taken, lead < 5]).toEqual([2001, true]);
});

const TRACE = rankTrace(32, 2);

test.each([
  ["a real trace", EVERY_FORMAT["torch-trace"]],
  ["gzip", gzipSync(TRACE), TRACE],
  ["names of many bytes a letter", TRACE.replaceAll("mystery", "é𝒌".repeat(50))],
  ["UTF-16", Buffer.from(`\ufeff${TRACE}`, "utf16le")],
  ["a bare list under a comment", `// ours\n${JSON.stringify(JSON.parse(TRACE).traceEvents)}`],
  ["quotes in a frame's name", fixture("quotes-in-frame-name.json")],
  ["loose tokens", `${TRACE.replace('"stream":7', '"stream":7,"x":inf').slice(0, -2)},], "traceName": "C:\\Users\\x"}`],
  ["another format", EVERY_FORMAT.sglang]
])("%s streams to the same tables as when it is read whole", async (_, content, plain = content) => {
  const [{tables, launches, warnings}, whole] = [await stream(content), read(plain)];
  expect({...tables, launches: [...(launches?.() ?? [])]}).toEqual({...whole.tables, measurements: []});
  expect(warnings).toEqual(whole.warnings);
});

const LINES = JSON.stringify(JSON.parse(TRACE), null, 1).split("\n");
const nested = (levels) =>
  traceOf([{ph: "M", deep: "HERE"}, kernelEvent("k", 1, 1)]).replace(
    '"HERE"',
    "[".repeat(levels - 3) + "]".repeat(levels - 3)
  );

test.each([
  ["line 200: the file is cut off", LINES.slice(0, 200).join("\n")],
  ["line 301: the JSON is damaged", LINES.toSpliced(300, 0, '"a" "b",').join("\n")],
  ["gzip file is cut off", gzipSync(TRACE).subarray(0, 300)],
  ["limit of 256 levels", nested(257)],
  ["limit of 256 levels", `{"traceEvents": ${"[".repeat(1e5)}`],
  ["limit of 4 GB", TRACE, 4e9 + 1],
  ["limit of 500 MB", EVERY_FORMAT.sglang, 5e8 + 1]
])("a stream is refused: %s", async (cause, content, bytes) => {
  await expect(stream(content, 997, bytes)).rejects.toThrow(cause);
});

test("a trace that is cut off anywhere is refused", async () => {
  const whole = traceOf([kernelEvent("k", 1, 1, {grid: [1, 1, 1]}), kernelEvent("k", 2, 1)], {a: {}});
  for (let end = whole.indexOf("[") + 1; end < whole.length; end++) {
    await expect(stream(whole.slice(0, end)), whole.slice(0, end)).rejects.toThrow("cut off");
  }
});

test("a trace may be at the limits", async () => {
  expect((await stream(nested(256), 97, 4e9)).tables.kernel_totals).toHaveLength(1);
});
