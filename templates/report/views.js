// What is drawn of one step. Text reaches the page only as text nodes.
"use strict";

/** A value that is longer than this gets a line for each of its items. */
const LINE = 46;
/** Of a longer collection, only the ends and what changed are shown until the reader asks. */
const MOST_ITEMS = 24;
const MOST_CELLS = 40;
const MOST_MESSAGES = 8;
const DIAGRAM_STEPS = 10;

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
}

/**
 * @param {string} tag With its classes, as in `span.faint`.
 * @param {Child[]} children
 * @param {Record<string, string | number>} attributes
 */
function html(tag, children = [], attributes = {}) {
  const [name, ...classes] = tag.split(".").filter(Boolean);
  const element = document.createElement(name);
  element.classList.add(...classes);
  fill(element, attributes, children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fill(element, attributes, children);
  return element;
}

/**
 * The folds that the reader has opened or closed, which stay so from step to step.
 * @type {Map<string, boolean>}
 */
const folds = new Map();

/**
 * Its content is made only once it is open.
 * @param {string} key
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
function fold(key, summary, content, isOpen = false) {
  const details = /** @type {HTMLDetailsElement} */ (html("details", [html("summary", summary, { "data-focus": key })]));
  const complete = () => details.open && details.childElementCount === 1 && details.append(html("div", content()));
  details.open = folds.get(key) ?? isOpen;
  complete();
  details.addEventListener("toggle", () => {
    folds.set(key, details.open);
    complete();
  });
  return details;
}

/**
 * A value with what the step changed marked: new parts underlined, old ones struck out.
 * @param {Tree} value
 * @param {Tree | undefined} old Nothing where all of it is new.
 * @param {string} after What follows it on its last line.
 * @returns {HTMLElement}
 */
function valueView(value, old, after = "") {
  if (old === undefined) {
    const isOneLine = typeof value === "string" || textOf(value).length <= LINE;
    return isOneLine ? html("span", [html("ins", [textOf(value)]), after]) : html("ins", [valueView(value, value, after)]);
  }
  const isChanged = !isSame(value, old);
  if (isChanged && (typeof value === "string" || typeof old === "string" || value[0] !== old[0])) {
    return html("span", [html("del", [abridged(textOf(old), textOf(value))]), " ", valueView(value, undefined, after)]);
  }
  const isShort = textOf(value).length <= LINE;
  if (typeof value === "string" || (isShort && !isChanged)) return html("span", [textOf(value) + after]);
  const { open, close, between, items } = collection(value);
  const { earlier, gone, isShifted } = matchItems(value, /** @type {Tree[]} */ (old));
  const isFlowing = isShort || items.every((item) => typeof item.value === "string" || (open === "[" && textOf(item.value).length <= LINE));
  const tag = isFlowing ? "span.item" : "span.line";
  const struck = gone.slice(0, MOST_ITEMS).map((text) => html(tag, [html("del", [abridged(text)]), " "]));
  const [front, back] = isShifted ? [struck, []] : [[], struck];
  /** @param {number} at */
  const itemView = (at) => {
    const isLast = at + 1 === items.length && !back.length;
    return html(tag, [items[at].key, valueView(items[at].value, earlier[at], isLast ? close + after : between + " ")]);
  };
  const views = [...front];
  /** @type {number[]} */
  let hidden = [];
  let changes = 0;
  items.forEach((item, at) => {
    const before = earlier[at];
    const isNews = (before === undefined || !isSame(item.value, before)) && changes++ < MOST_ITEMS;
    if (items.length > MOST_ITEMS && at >= 4 && at < items.length - 4 && !isNews) return void hidden.push(at);
    if (hidden.length) views.push(moreButton(hidden, itemView));
    hidden = [];
    views.push(itemView(at));
  });
  views.push(...back);
  if (back.length || !items.length) struck.at(-1)?.lastChild?.replaceWith(close + after);
  if (!views.length) return html("span", [open + close + after]);
  return html("span.block", [html("span", [open]), html("span", views)]);
}

/**
 * @param {number[]} positions
 * @param {(position: number) => HTMLElement} view
 */
function moreButton(positions, view) {
  const button = html("button.more", [`${positions.length} more`]);
  button.addEventListener("click", () => button.replaceWith(html("span", positions.map(view))));
  return button;
}

/**
 * A long text is shown around the place where it first differs from the other.
 * @param {string} text
 */
function abridged(text, other = "") {
  if (text.length <= 3 * LINE) return text;
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  const start = Math.max(0, Math.min(same - LINE, text.length - 3 * LINE));
  return (start ? "..." : "") + text.slice(start, start + 3 * LINE) + (start + 3 * LINE < text.length ? "..." : "");
}

/**
 * Those of `show` and those that changed, and the rest in a fold.
 * @param {Pick<Run, "variant" | "variables" | "leading">} run
 * @param {Tree[]} values
 * @param {Tree[]} before
 */
function variablesView(run, values, before) {
  /** @param {number} at */
  const isChanged = (at) => !isSame(values[at], before[at]);
  /** @param {number} at */
  const entry = (at) => {
    const name = html("dt", [run.variables[at], isChanged(at) && html("span.dot", ["●"], { role: "img", "aria-label": "changed" })]);
    return html("div", [name, html("dd", [valueView(values[at], before[at])])], { "data-variable": run.variables[at] });
  };
  const all = run.variables.map((_, at) => at);
  const leading = run.leading || (all.length <= 6 ? all.length : 0);
  const rest = all.filter((at) => at >= leading && !isChanged(at));
  const content = () => [
    html("dl.variables", all.filter((at) => at < leading || isChanged(at)).map(entry)),
    rest.length > 0 && fold(`rest ${run.variant}`, [`${rest.length} more, unchanged`], () => [html("dl.variables", rest.map(entry))]),
  ];
  const changed = all.filter(isChanged).map((at) => run.variables[at]);
  const summary = html("h4", ["State", changed.length > 0 && `: ${changed.join(", ")} changed`]);
  // On a phone the variants stand one below the other, and an open state would push them far apart.
  return fold(`state ${run.variant}`, [summary], content, innerWidth > 750);
}

/**
 * @param {{pictured: boolean}} run
 * @param {Row[]} rows
 * @param {Row[]} before
 */
function pictureView(run, rows, before) {
  const longest = rows.reduce((most, row) => Math.max(most, row[4].length), 0);
  const skipped = Math.max(0, longest - MOST_CELLS);
  const earlier = new Map(before.map((row) => [row[0], row]));
  const lines = rows.map(([name, label, mark, highlight, cells]) => {
    const old = earlier.get(name);
    const first = run.pictured ? skipped : Math.max(0, cells.length - MOST_CELLS);
    // In a set, a member that has only moved along has not changed.
    const known = new Set(run.pictured || old?.[4].length === cells.length ? [] : old?.[4]);
    const views = cells.slice(first).map((cell, position) => {
      const at = first + position;
      const isCommitted = at < Number(mark);
      const isChanged = (old?.[4][at] !== cell && !known.has(cell)) || isCommitted !== at < Number(old?.[2]);
      const marks = [isCommitted && "committed", isChanged && "changed"].filter(Boolean);
      return html(["span.cell", `colour${cell[0]}`, ...marks].join("."), [cell.slice(1)], { role: "cell", title: marks.join(", ") });
    });
    return html(highlight === "1" ? "div.row.highlight" : "div.row", [
      html("b", [name], { role: "rowheader" }),
      html("span.label", [old?.[1] === label ? label : html("ins", [label])], { role: "cell" }),
      ...(run.pictured ? views : [html("span.loose", [first > 0 && "… ", ...views])]),
    ], { role: "row" });
  });
  const columns = run.pictured ? longest - skipped : 0;
  const indexes = Array.from({ length: columns }, (_, at) => html("span", [String(skipped + at + 1)], { role: "columnheader" }));
  const head = run.pictured && html("div.row.indexes", [html("span"), html("span", ["\u00a0"]), ...indexes], { role: "row" });
  const hasMarks = rows.some((row) => row[2] !== "0");
  const table = { role: "table", "aria-label": "Picture", style: `--columns:${Math.max(1, columns)}` };
  return html("div.picture", [
    html("div.scrolls", [html(run.pictured ? "div.grid" : "div.grid.free", [head, ...lines], table)]),
    html("p.legend", [html("span.key.changed"), "changed", hasMarks && html("span.key.committed"), hasMarks && "committed"]),
  ]);
}

/**
 * @param {Run} run
 * @param {number} step
 */
function messagesView(run, step) {
  if (!run.messages.length) return null;
  const flying = run.messages.filter((message) => message.sent <= step && step < (message.gone ?? Infinity));
  const items = flying.slice(-MOST_MESSAGES).map((message) => {
    const text = `${message.from} → ${message.to} ${message.label}`;
    return html("li", [message.sent === step && step > 0 ? html("ins", [text]) : text], { title: message.text });
  });
  const more = flying.length > MOST_MESSAGES && html("li.faint", [`${flying.length - MOST_MESSAGES} older`]);
  return html("div", [html("h4", ["Messages on their way"]), html("ul.messages", [more, ...items, !items.length && html("li.none", ["none"])])]);
}

/**
 * Each check at this step, with a strip for the whole run.
 * @param {Run} run
 * @param {{step: number, known: number, last: number, searched: {states: number} | null, isSecret: boolean}} at
 *   `known` is the last step whose status may be told. `searched` is a search that starts here and breaks nothing.
 */
function checksView(run, { step, known, last, searched, isSecret }) {
  if (!run.checks.length) return null;
  /** @param {number} steps */
  const share = (steps) => `${(100 * steps) / (last + 1)}%`;
  const items = run.checks.map((check) => {
    const broken = check.broken !== null && check.broken <= known ? check.broken : null;
    // No one state makes a liveness property true, so it is judged where the loop closes.
    const isOpen = check.isLiveness && broken !== step && (check.undecided || (step < run.end && !searched));
    const status = step > known || isOpen ? "unknown" : broken === step ? "false" : "true";
    const kept = broken ?? Math.min(known + 1, run.frames.length);
    const states = searched?.states ?? kept;
    const told = broken === null ? `true in ${states} ${states === 1 ? "state" : "states"}` : `false at step ${broken}`;
    const isUndecided = check.undecided && !isSecret;
    const ofBehaviour = check.isLiveness && html("span.faint", ["liveness"]);
    const strip = ofBehaviour ? ofBehaviour : searched ? html("span.faint", [told]) : html("span.strip", [
      html("span.kept", [], { style: `width:${share(kept)}` }),
      broken !== null && html("span.broken", ["✗"], { style: `left:${share(broken + 0.5)}` }),
      html("span.cursor", [], { style: `left:${share(step + 0.5)}` }),
    ], { role: "img", title: told, "aria-label": told });
    const sign = html("span.sign", [{ true: "✓", false: "✗", unknown: "?" }[status]], { role: "img", "aria-label": status });
    const name = html("span.name", [check.name, isUndecided && html("span.faint", [" (undecided beyond this run)"])]);
    const item = fold(`check ${run.variant} ${check.name}`, [sign, name, strip], () => sourceView(check.source, isSecret));
    fill(item, { class: "check", "data-check": check.name, "data-status": status }, []);
    return item;
  });
  return html("div", [html("h4", [searched ? "Invariants in the search" : "Invariants along the run"]), ...items]);
}

/**
 * Long lines wrap at their own depth.
 * @param {Explanation} explanation
 */
function whyView({ heading, text }) {
  const lines = text.split("\n").map((line) => {
    const [, indent, said, place] = /^( *)(.*?)( {2}\(\S+:\d+\))?$/s.exec(line) ?? [];
    const parts = [html(said.endsWith(" is false") ? "b" : "span", [said]), place && html("span.faint", [place])];
    return html("p", parts, { style: `margin-left:${indent.length / 2}ch` });
  });
  return html("div.why", [html("h4", [heading]), html("div", lines, { tabindex: 0 })]);
}

/**
 * @param {number | null} source
 * @param {boolean} isSecret Whether to leave out its comments and its file's name, which could answer a quiz.
 * @returns {Child[]}
 */
function sourceView(source, isSecret) {
  if (source === null) return [html("p.faint", ["It has no definition of its own."])];
  const { place, text } = DATA.sources[source];
  const tokens = text.split(/(\\\*.*|\(\*[^]*?\*\)|"(?:\\.|[^"\\\n])*"|\b\w+')/).map((token, at) => {
    if (isSecret && at % 2 === 1 && /^[\\(]/.test(token)) return "";
    return at % 2 === 0 ? token : html(token.endsWith("'") ? "b" : token.startsWith('"') ? "span" : "i", [token]);
  });
  return [html("pre.tla", tokens, { tabindex: 0 }), !isSecret && html("p.place", [place])];
}

/**
 * A window on the run. Each message runs from the step that sent it to the one after which it is gone.
 * @param {Run} run
 * @param {number} step
 * @param {number} known The last step that may be shown.
 */
function diagramView(run, step, known) {
  const [margin, top, rowHeight] = [30, 24, 25];
  const lane = Math.max(44, 270 / DATA.lifelines.length);
  const last = Math.min(run.frames.length - 1, known, Math.max(step + 2, DIAGRAM_STEPS - 1));
  const first = Math.max(0, last - DIAGRAM_STEPS + 1);
  const [width, height] = [margin + lane * DATA.lifelines.length, top + (last - first + 1) * rowHeight];
  /** @param {number} lifeline */
  const x = (lifeline) => margin + lane * (lifeline + 0.5);
  /** @param {number} number */
  const y = (number) => top + (number - first + 0.5) * rowHeight;
  /** @type {Element[][]} */
  const [lines, labels, names] = [[], [], []];
  const shown = run.messages.filter(({ sent, gone }) => sent <= Math.min(last, known) && (gone ?? sent) >= first);
  for (const message of shown.slice(-4 * DIAGRAM_STEPS)) {
    const [x1, end] = [message.from, message.to].map((name) => x(DATA.lifelines.indexOf(name)));
    const gone = message.gone !== null && message.gone <= known ? message.gone : null;
    const [x2, y1, y2] = [end - Math.sign(end - x1) * 6, y(message.sent), gone === null ? y(message.sent + 0.4) : y(gone)];
    const d = x1 === end ? `M${x1} ${y1}C${x1 + 40} ${y1} ${x1 + 40} ${y2} ${x1 + 6} ${y2}` : `M${x1} ${y1}L${x2} ${y2}`;
    const isNow = message.sent === step || gone === step;
    const kind = ["message", gone === null && "open", message.sent > step && "ahead", isNow && "now"].filter(Boolean).join(" ");
    lines.push(svg("path", { d, class: kind, "marker-end": `url(#${isNow ? "head-now" : "head"})` }, [svg("title", {}, [message.text])]));
    if (!isNow) continue;
    const [upper, lower] = [Math.max(y1, y(first)), Math.min(y2, y(last))];
    names.push(svg("text", { x: (x1 + end) / 2, y: (upper + lower) / 2 - 6, "text-anchor": "middle", class: "name" }, [message.label]));
  }
  for (let number = first; number <= Math.min(last, known); number++) {
    const actor = run.actors[number];
    const name = number === 0 ? "start" : DATA.steps[run.steps[number - 1]].text.split(/[( ]/)[0];
    const at = x(actor ?? (DATA.lifelines.length - 1) / 2);
    // Where there are messages, names would lie across them, and the list of steps has the names.
    const isNamed = actor === null || !run.messages.length;
    const side = actor === null ? "middle" : at > (width + margin) / 2 + 1 ? "end" : "start";
    labels.push(svg("g", { class: number > step ? "ahead" : number === step ? "now" : "", "data-step": number }, [
      svg("rect", { x: 0, y: y(number - 0.5), width, height: rowHeight, rx: 5 }),
      svg("text", { x: margin - 4, y: y(number) + 4, "text-anchor": "end", class: "number" }, [String(number)]),
      actor !== null && svg("circle", { cx: at, cy: y(number), r: 4 }),
      isNamed && svg("text", { x: at + { middle: 0, end: -9, start: 9 }[side], y: y(number) + 4, "text-anchor": side }, [name]),
    ]));
  }
  const heads = ["head", "head-now"].map((id) => {
    const shape = { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" };
    return svg("marker", shape, [svg("path", { d: "M0 0L8 4L0 8z" })]);
  });
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Steps ${first} to ${last}` }, [
    ...heads,
    ...DATA.lifelines.map((_, at) => svg("line", { x1: x(at), x2: x(at), y1: top - 4, y2: height })),
    svg("svg", { y: top, width, height: height - top, viewBox: `0 ${top} ${width} ${height - top}` }, [...lines, ...labels, ...names]),
    ...DATA.lifelines.map((name, at) => svg("text", { x: x(at), y: 14, "text-anchor": "middle", class: "lifeline" }, [name])),
  ]);
}
