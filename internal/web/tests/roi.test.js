// Checks pin and release against a model, in which an array is the names of its axes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSelector } from "../assets/base/path.js";
import { pin, release } from "../assets/values/roi.js";

const LENGTHS = { a: 5, b: 6, c: 7, d: 8, e: 9 };

/** The axes that are left, and what has been done to each axis. */
function model(path) {
  let axes = Object.keys(LENGTHS);
  const done = Object.fromEntries(axes.map((axis) => [axis, []]));
  for (const { name, argument } of path.map(parseSelector)) {
    let items = axes.map(() => ":");
    if (name === "roi") {
      const [front, back = []] = argument.split("...").map((part) => part.split(",").filter(Boolean));
      items = [...front, ...items.slice(front.length + back.length), ...back];
    } else if (name === "sum") {
      const reduced = argument ? argument.split(",").map((number) => axes.at(Number(number))) : axes.slice(1);
      items = axes.map((axis) => (reduced.includes(axis) ? "sum" : ":"));
    }
    assert.equal(items.length, axes.length);
    for (const [i, axis] of axes.entries()) if (items[i] !== ":") done[axis].push(items[i]);
    axes = axes.filter((_, i) => items[i].includes(":"));
  }
  return { axes, done };
}

const shapeBefore = async (path, index) => model(path.slice(0, index)).axes.map((axis) => LENGTHS[axis]);

const LATER = [
  [],
  ["@roi=1:3"],
  ["@roi=...,2"],
  ["@roi=0,:,1:4", "@sum=-1"],
  ["@dtype=f4", "@sum=0,2", "@roi=1"],
  ["@sum"],
  ["@roi=0, 1"],
  ["@roi=0, ..."],
];

test("All on an axis changes what is done to no other", async () => {
  for (const [axis, name] of Object.keys(LENGTHS).entries()) {
    for (const later of LATER) {
      const path = [`@roi=${":,".repeat(axis)}3`, ...later];
      const got = await release(path, 0, axis, false, shapeBefore);
      assert.deepEqual(model(got).done, { ...model(path).done, [name]: [] }, `${path.join("/")} became ${got.join("/")}`);
    }
  }
});

test("a step along an axis changes what is done to no other", async () => {
  for (const path of LATER) {
    const { axes, done } = model(path);
    for (const [axis, name] of axes.entries()) {
      const got = await pin(path, axis, 1, shapeBefore);
      assert.deepEqual(model(got).done, { ...done, [name]: [...done[name], "1"] }, `${path.join("/")} became ${got.join("/")}`);
    }
  }
});
