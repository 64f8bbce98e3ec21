import {expect, test} from "vitest";
import {issueTimeNs, loadsPerToken, warpLoad} from "../../src/findings/vectorized-loads/loads.js";

test.each([
  [16, "coalesced", 2, 1],
  [128, "coalesced", 16, 1],
  [16, "strided", 32, 1 / 16],
  [128, "strided", 32, 1 / 2]
])(
  "%i-bit %s loads touch %i sectors each, and together read every byte of a token once",
  (bits, layout, sectors, efficiency) => {
    const loads = Array.from({length: loadsPerToken(bits)}, (_, load) => warpLoad(bits, load, layout));
    for (const load of loads) expect([load.sectors.length, load.efficiency]).toEqual([sectors, efficiency]);
    const starts = loads.flatMap(({offsets}) => offsets).sort((a, b) => a - b);
    expect(starts).toEqual(Array.from({length: 8192 / bits}, (_, i) => (i * bits) / 8));
  }
);

test("a lone warp goes at the pace of its gap, and a full GPU at one instruction a scheduler and cycle", () => {
  const gpu = {sms: 10, ctasPerSm: 8, clockMhz: 1000, gapCycles: 5};
  expect(issueTimeNs({...gpu, ctas: 1, instructions: 4 * 100})).toBe(500);
  expect(issueTimeNs({...gpu, ctas: 160, instructions: 64_000})).toBe(64_000 / (10 * 4));
  expect(issueTimeNs({...gpu, ctas: 81, instructions: 81 * 4 * 100})).toBe(800 + 500);
});
