import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCSV } from "../assets/base/csv.js";
import { decode } from "../assets/base/numbers.js";
import { decodePath, encodePath } from "../assets/base/path.js";
import { spanOf, ticksOf } from "../assets/plot/span.js";

test("numbers show as NumPy prints them", () => {
  for (const [dtype, array, want] of [
    ["<f4", Float32Array.of(0.1, 16777216, 1e-30, Number.NaN, -Infinity), "0.1 16777216 1e-30 nan -inf"],
    ["<f4", Float32Array.of(1234567936), "1.234568e+9"],
    ["|b1", Uint8Array.of(0, 1), "0 1"],
    ["<f2", Uint16Array.of(0x3c00, 0xc100, 0x7c00, 0x7e00), "1 -2.5 inf nan"],
    ["<i8", BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n), "-9223372036854775808 9007199254740993"],
    ["<c8", Float32Array.of(1.5, -2, 0, 3), "1.5-2j 0+3j"],
  ]) {
    const { plain, text } = decode(dtype, array.buffer);
    assert.equal(Array.from(plain, (_, i) => text(i)).join(" "), want);
  }
});

test("a CSV has quotes, line breaks, empty cells and guarded formulas", () => {
  assert.deepEqual(parseCSV('a,"b,""c""\nd",\n\'=1,\'x,""\n'), [
    ["a", 'b,"c"\nd', ""],
    ["=1", "'x", ""],
  ]);
});

test("a path survives its URL, and a part stays with its selector", () => {
  const path = ["50% #?'", "%41", "naïve", "@parts=8/3", "@where=A+b%2Cc,1:2"];
  assert.deepEqual(decodePath(encodePath(path)), path);
  assert.deepEqual(decodePath("a%20%FF/"), ["a %FF"]);
});

test("ticks lie in their span and read back as their places, at any scale", () => {
  for (const [low, high] of [
    [0, 1],
    [-3e-7, 2e-9],
    [1234567.1, 1234567.4],
    [1.7e18, 1.7e18 + 1e10],
    [5, 5],
    [Infinity, -Infinity],
  ]) {
    for (const settings of [{}, { scale: "log" }, { min: "1e20" }, { max: "-7" }]) {
      const span = spanOf(low, high, settings);
      const ticks = ticksOf(span, 6);
      const slack = (span.high - span.low) / 1e4;
      assert.ok(ticks.length >= 2 && ticks.length <= 8, JSON.stringify({ span, ticks }));
      for (const { at, text } of ticks) assert.ok(at > span.low - slack && at < span.high + slack && Math.abs(text - at) < slack, text);
    }
  }
});
