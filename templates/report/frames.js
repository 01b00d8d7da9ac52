// The page's data, and the states in it. `src/output/report/document/frames.rs` says how they are written.
"use strict";

/** @typedef {string | Tree[]} Tree */
/** @typedef {Tree | {e: ([number, Patch] | [number, number, Tree[]])[]}} Patch */
/**
 * Name, label, mark, highlight and cells. A cell is a digit for its colour, and then its text.
 * @typedef {[string, string, string, string, string[]]} Row
 */
/** @typedef {[Tree[], Row[]]} Frame The variables' values, and the picture. */
/** @typedef {{text: string, written: string | null, caption: string | null, source: number | null}} Step
 * `written` is the script's own text, where the run has filled in arguments. */
/** @typedef {{heading: string, text: string}} Explanation */
/** @typedef {{after: number, step: string, explanation: Explanation}} Cannot A `cannot` that is met. */
/** @typedef {{from: string, to: string, label: string, text: string, sent: number, gone: number | null}} Message */
/** @typedef {{name: string, source: number | null, broken: number | null, undecided: boolean, isLiveness: boolean}} Check */
/**
 * @typedef {object} Run
 * @property {string} variant
 * @property {string | null} branch
 * @property {string} outcome
 * @property {string} sentence
 * @property {number} end The step at which its outcome falls.
 * @property {{after: number, text: string} | null} loop The steps after so many repeat for ever. With none, it stutters.
 * @property {boolean} fails
 * @property {string[]} violated
 * @property {{after: number, states: number} | null} search `after` counts the scripted steps before it.
 * @property {Explanation[]} explanations
 * @property {Cannot[]} cannots
 * @property {string[]} variables
 * @property {number} leading How many of the variables `show` names.
 * @property {boolean} pictured Whether the picture is the script's own.
 * @property {Check[]} checks
 * @property {[number, string][]} scenes The steps taken before each, and its title.
 * @property {number[]} steps Positions in `DATA.steps`. A blocked step comes last, and has no frame.
 * @property {(number | null)[]} actors For each frame, the lifeline of the step that led to it.
 * @property {Message[]} messages
 * @property {Patch[]} frames
 */

/** @type {{title: string, lifelines: string[], steps: Step[], sources: {place: string, text: string}[], runs: Run[]}} */
const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "{}");

/** @type {Map<Run, Tree[]>} */
const unpacked = new Map();

/**
 * Parts that a step left alone are the same objects as in the frame before.
 * @param {Run} run
 * @param {number} step
 * @returns {Frame}
 */
function frameOf(run, step) {
  const frames = unpacked.get(run) ?? [];
  unpacked.set(run, frames);
  while (frames.length <= step) frames.push(patched(frames.at(-1) ?? [], run.frames[frames.length]));
  return /** @type {Frame} */ (frames[step]);
}

/**
 * @param {Tree} old
 * @param {Patch} patch
 * @returns {Tree}
 */
function patched(old, patch) {
  if (typeof patch === "string" || Array.isArray(patch)) return patch;
  let items = /** @type {Tree[]} */ (old).slice();
  for (const edit of patch.e) {
    if (edit.length === 2) items[edit[0]] = patched(items[edit[0]], edit[1]);
    else items = items.slice(0, edit[0]).concat(edit[2], items.slice(edit[0] + edit[1]));
  }
  return items;
}

/** @type {Record<string, {close: string, between: string, maps: string}>} */
const BRACKETS = {
  "{": { close: "}", between: ",", maps: "" },
  "<<": { close: ">>", between: ",", maps: "" },
  "[": { close: "]", between: ",", maps: " |-> " },
  "(": { close: ")", between: " @@", maps: " :> " },
};

/**
 * A value that is a collection. An item of a set or a sequence has no key.
 * @param {Tree[]} value
 * @returns {{open: string, close: string, between: string, items: {key: string, value: Tree}[]}}
 */
function collection(value) {
  const open = /** @type {string} */ (value[0]);
  const { close, between, maps } = BRACKETS[open];
  const items = value.slice(1).map((item) => (maps ? { key: item[0] + maps, value: item[1] } : { key: "", value: item }));
  return { open, close, between, items };
}

/** @type {WeakMap<Tree[], string>} */
const texts = new WeakMap();

/**
 * A value as TLA+.
 * @param {Tree} value
 * @returns {string}
 */
function textOf(value) {
  if (typeof value === "string") return value;
  let text = texts.get(value);
  if (text === undefined) {
    const { open, close, between, items } = collection(value);
    text = open + items.map((item) => item.key + textOf(item.value)).join(between + " ") + close;
    texts.set(value, text);
  }
  return text;
}

/**
 * For each item of a collection, what stood in its place before the step, and the items that are gone.
 * @param {Tree[]} value
 * @param {Tree[]} old A collection with the same brackets.
 * @returns {{earlier: (Tree | undefined)[], gone: string[], isShifted: boolean}}
 */
function matchItems(value, old) {
  const [now, before] = [collection(value).items, collection(old).items];
  // A queue loses its head; that does not change each item behind it.
  const lost = before.length - now.length;
  const isShifted = lost > 0 && now.every((item, at) => isSame(item.value, before[lost + at].value));
  const shift = isShifted ? lost : 0;
  /** @type {(item: {key: string, value: Tree}, position: number) => string} */
  const identity = (item, position) => item.key || (value[0] === "{" ? textOf(item.value) : String(position));
  const left = new Map(before.map((item, position) => [identity(item, position), item]));
  const earlier = now.map((item, position) => {
    const id = identity(item, position + shift);
    const found = left.get(id);
    left.delete(id);
    return found?.value;
  });
  return { earlier, gone: [...left.values()].map((item) => item.key + textOf(item.value)), isShifted };
}

/**
 * @param {Tree} left
 * @param {Tree} right
 */
function isSame(left, right) {
  return left === right || textOf(left) === textOf(right);
}
