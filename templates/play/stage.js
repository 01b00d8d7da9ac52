// What is drawn of the script and of each variant. Text reaches the page only as text nodes.
"use strict";

/**
 * @param {string} tag
 * @param {Child[]} children
 * @param {() => unknown} onClick
 * @param {Record<string, string | number>} attributes
 */
function button(tag, children, onClick, attributes = {}) {
  const element = html(`button${tag}`, children, { type: "button", ...attributes });
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {string} id
 * @param {Child[]} children
 */
function setChildren(id, children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

/**
 * What stands between backticks is code.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? html("code", [part]) : part));
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", [], { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/**
 * @param {Summary} summary
 * @param {(branch: string | null, step: number) => void} onChoose
 */
function summaryView(summary, onChoose) {
  const outcomes = summary.runs.map((run) => {
    const who = html("span.who", [run.variant, run.branch && html("span.faint", [` in branch ${run.branch}`])]);
    const fault = !run.ok && html("span.pill.fails", [run.as_declared ? "✗ fails another check" : "✗ not as declared"]);
    const parts = [who, html("strong", [run.sentence]), fault];
    return html("li", [button(run.ok ? ".outcome" : ".outcome.failing", parts, () => onChoose(run.branch, run.step), { "data-outcome": run.outcome })]);
  });
  const remarks = () => [
    html("dl.remarks", summary.remarks.map(({ heading, text }) => html("div", [html("dt", [heading]), html("dd", [text])]))),
    ...summary.warnings.map((warning) => noticeView("Warning", warning)),
  ];
  const warnings = summary.warnings.length > 0 && html("span.warned", [`, warnings: ${summary.warnings.length}`]);
  return [
    html("h1", [summary.title]),
    summary.about && html("p.about", [summary.about]),
    html("ul.outcomes", outcomes),
    ...summary.failures.map((failure) => noticeView("Failure", failure)),
    fold("remarks", ["What this rests on", warnings], remarks),
  ];
}

/**
 * @param {"Failure" | "Warning"} kind
 * @param {Notice} notice
 */
function noticeView(kind, { message, place, reason, help }) {
  const parts = [place && html("span.place", [` ${place}`]), reason && html("pre", [reason]), help && html("p.faint", prose(help))];
  return html(`div.notice.${kind.toLowerCase()}`, [html("strong", [`${kind}: `]), message, ...parts]);
}

/**
 * @param {unknown} error
 * @param {Child[]} more
 */
function errorView(error, more = []) {
  const help = error instanceof EngineError && error.help && html("p.faint", prose(error.help));
  return html("div.notice.failure", [html("p", prose(error instanceof Error ? error.message : String(error))), ...more, help], { role: "alert" });
}

/** @param {Cause} cause */
function causeView(cause) {
  const [view, { excerpt, sentence }] = [whyView(cause), cause];
  const reasons = view.removeChild(/** @type {Element} */ (view.lastElementChild));
  fill(view, {}, [
    excerpt && html("pre.tla", [excerpt.before, html("mark", [excerpt.marked]), excerpt.after], { tabindex: 0 }),
    sentence && html("p.sentence", [html("code", [sentence]), " ", html("span.place", [excerpt?.place])]),
    cause.text && fold("reasons", ["The whole reason"], () => [reasons]),
  ]);
  return view;
}

/**
 * @param {Track} track
 * @param {number} step The number of the step that is shown.
 * @param {Child[]} tools
 */
function trackView(track, step, tools) {
  const [[oldValues, oldRows], [values, rows]] = track.frames;
  const picture = pictureView(track, rows, oldRows);
  picture.querySelectorAll(".row:not(.indexes)").forEach((row, at) => track.pictured && row.setAttribute("data-node", rows[at][0]));
  const messages = track.messages.map(({ text, id, isNew }) => {
    return html("li", [html("button", [isNew ? html("ins", [text]) : text], { title: id, "data-message": id })]);
  });
  const checks = track.checks.map(({ name, isBroken }) => {
    return html("li", [isBroken ? "✗ " : "✓ ", name], { "data-check": name, "data-status": String(!isBroken) });
  });
  return html("section.card.variant", [
    html("div.heading", [
      html("h3", [track.variant]),
      track.end && html("span.badge", [track.end.sentence], { "data-outcome": track.end.outcome }),
    ]),
    html("div.drawing", [
      picture,
      track.steps < step && html("p.note", [`This is the state after step ${track.steps}, where this run ends.`]),
      messages.length > 0 && html("ul.messages", messages, { "aria-label": "Messages on their way" }),
    ]),
    html("div", [html("ul.checks", checks, { "aria-label": "Invariants" }), ...tools]),
    html("div", [...(track.end?.explanations ?? []).map(causeView), variablesView(track, values, oldValues)]),
  ], { "data-variant": track.variant });
}

/**
 * The story as far as it may be shown, with the student's own steps where they leave it.
 * @param {Story} story
 * @param {Position} position
 * @param {number} horizon
 * @param {(position: Position) => void} onChoose
 */
function stepsView(story, position, horizon, onChoose) {
  /** @type {(number: number, text: Child[], to: Position, tag: string) => HTMLElement} */
  const item = (number, text, to, tag) => {
    const isCurrent = to.at === position.at && to.steps.length === position.steps.length;
    const attributes = { "data-focus": `step ${tag} ${number}`, tabindex: isCurrent ? 0 : -1, ...(isCurrent && { "aria-current": "step" }) };
    return button(tag, [html("span.number", [String(number)]), html("span", text)], () => onChoose(to), attributes);
  };
  const [first, last] = [Math.max(0, position.at - 100), position.steps.length ? position.at : Math.min(horizon, position.at + 100)];
  const items = [];
  for (let at = first; at <= last; at++) {
    const [step, scene] = [story.steps[at - 1], sceneOf(story, at, horizon)];
    if (scene?.[0] === at - 1) items.push(html("h3", [scene[1]]));
    const text = step ? [html("code", [step.text]), step.caption && html("span.caption", [step.caption])] : ["The start"];
    items.push(item(at, text, { ...position, at, steps: [] }, ""));
  }
  if (story.loop && last === story.steps.length) items.push(html("h3.warned", [`↺ In the script, ${story.loop}`]));
  const own = position.steps.map((line, at) => {
    return item(position.at + at + 1, [html("code", [line])], { ...position, steps: position.steps.slice(0, at + 1) }, ".own");
  });
  return [...items, ...(own.length ? [html("h3", ["Your own steps"])] : []), ...own];
}

/**
 * A title tells how its scene ends, so it shows only once the scene's last step may be seen.
 * @param {Story} story
 * @param {number} step
 * @param {number} horizon
 */
function sceneOf({ scenes, steps }, step, horizon) {
  const at = scenes.findLastIndex(([start]) => start < step);
  return at >= 0 && (scenes[at + 1]?.[0] ?? steps.length) <= horizon ? scenes[at] : undefined;
}
