// Where the student is, and the keys, buttons and links that move them.
"use strict";

const HUNT_SECONDS = 10;
const STOP_SHOWS_AFTER_MS = 600;

/** @type {Summary} */
let summary;
/** @type {View} */
let view;
/** @type {Position} */
let position = { branch: null, at: 0, steps: [] };
/** @type {{engine: Engine, variant: number} | null} A hunt has a worker of its own, so that it can be stopped. */
let hunting = null;
/** @type {{summary: Summary, isSecret: boolean} | undefined} What the header was last made for. */
let heading;
let queue = Promise.resolve();
let waiting = 0;
let addressTimer = 0;

/**
 * Tasks run one after the other, so each starts from where the one before has left the student.
 * @param {() => Promise<unknown>} task
 */
function act(task) {
  waiting++;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    const timer = setTimeout(() => (byId("stop").hidden = false), STOP_SHOWS_AFTER_MS);
    await task().catch((error) => showNotice([errorView(error)]));
    clearTimeout(timer);
    byId("stop").hidden = true;
    document.body.ariaBusy = String(--waiting > 0);
  });
}

/** @param {() => Position} find */
function move(find) {
  act(() => go(find()));
}

function storyOf(branch = position.branch) {
  return summary.stories.find(({ name }) => name === branch) ?? summary.stories[0];
}

function horizon(branch = position.branch) {
  return Math.min(storyOf(branch).steps.length, lessonHorizon());
}

/** @param {Position} wanted */
async function go(wanted) {
  const to = { ...wanted, at: Math.max(0, Math.min(wanted.at, horizon(wanted.branch))) };
  const [next, exercise] = [await engine.ask("view", { position: to }), openExercise()];
  if (exercise?.goal && to.at === exercise.at && to.steps.length) {
    lesson.objection = await engine.ask("judge", { exercise: lesson.turn, steps: to.steps });
    if (lesson.objection === null) recordResult({ isRight: true, steps: to.steps });
  }
  stopHunt();
  [position, view] = [to, next];
  showNotice([]);
  show();
  if (exercise && !openExercise()) {
    byId("lesson").scrollIntoView({ block: "nearest" });
    byId("go-on").focus({ preventScroll: true });
  }
  // Browsers refuse more than a few changes of address a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 120);
}

function address() {
  const { branch, at, steps } = position;
  return `#${new URLSearchParams([...(branch === null ? [] : [["branch", branch]]), ["step", String(at)], ...steps.map((line) => ["do", line])])}`;
}

async function followAddress() {
  const [given, exercise] = [new URLSearchParams(location.hash.slice(1)), shownExercise()];
  const start = exercise ? startOf(exercise) : { branch: summary.stories[0].name, at: 0, steps: [] };
  const [branch, step] = [given.get("branch") ?? start.branch, given.get("step") ?? String(start.at)];
  const steps = given.getAll("do");
  try {
    if (!summary.stories.some(({ name }) => name === branch)) throw new Error(`there is no branch "${branch}"`);
    if (!/^\d+$/.test(step) || Number(step) > storyOf(branch).steps.length) throw new Error(`there is no step "${step}"`);
    if (exercise && (branch !== exercise.branch || Number(step) > horizon(branch) || (steps.length && openExercise()?.question))) {
      throw new Error("it leads beyond the present exercise");
    }
    await go({ branch, at: Number(step), steps });
    if (given.has("step") && !exercise) scrollTo({ top: byId("summary").offsetHeight });
  } catch (error) {
    await go(start);
    showNotice([errorView(new Error(`This link cannot be followed: ${error instanceof Error ? error.message : error}`))]);
  }
}

/** @param {Child[]} children */
function showNotice(children) {
  setChildren("notice", children);
  if (children.length) byId("notice").scrollIntoView({ block: "nearest" });
}

/** @param {Attempt} attempt */
async function take({ line, refusals }) {
  if (line !== null) {
    const exercise = openExercise();
    await go({ ...position, steps: [...position.steps, line] });
    if (exercise === openExercise()) showAPicture();
    return;
  }
  const same = Map.groupBy(refusals, ({ explanations }) => explanations.map(({ heading, sentence }) => heading + sentence).join());
  showNotice([...same.values()].map((group) => {
    const whose = same.size > 1 ? ` in ${group.map(({ variant }) => variant).join(", ")}` : "";
    return html("div.notice.refusal", [html("p", [html("b", [`That step cannot be taken${whose}.`])]), ...group[0].explanations.map(causeView)]);
  }));
}

/** On a small screen, what a step does may be out of sight. */
function showAPicture() {
  const pictures = [...document.querySelectorAll(".picture")];
  const isInSight = pictures.map((it) => it.getBoundingClientRect()).some(({ top, bottom }) => top >= 0 && bottom <= innerHeight * 0.7);
  if (!isInSight) pictures[0].scrollIntoView({ block: "nearest" });
}

/** @param {number} offer */
function pick(offer) {
  const listed = view;
  // A second click may come before the list is drawn again, and its number would then mean another step.
  act(async () => listed === view && take(await engine.ask("pick", { position, offer })));
}

function stopHunt() {
  const stopped = hunting;
  hunting = null;
  stopped?.engine.stop();
}

/** @param {number} variant */
async function toggleHunt(variant) {
  const isStop = hunting?.variant === variant;
  stopHunt();
  const own = isStop ? null : (hunting = { engine: new Engine(engine.files), variant });
  showNotice([]);
  show();
  if (!own) return;
  /** @param {() => Promise<unknown>} tell */
  const conclude = (tell) => act(async () => hunting === own && (stopHunt(), show(), tell()));
  const asked = own.engine.ask("hunt", { position, variant, seconds: HUNT_SECONDS });
  await asked.catch(() => null);
  own.engine.stop();
  conclude(async () => {
    const { steps, states, isComplete } = await asked;
    if (steps) await go({ ...position, steps: [...position.steps, ...steps] });
    const none = isComplete
      ? "No violation can be reached from here, within the script's constraints."
      : `No violation was found in ${HUNT_SECONDS} seconds and ${states.toLocaleString("en")} states. That does not show that there is none.`;
    showNotice([html("p.notice", [steps ? `The search found a violation at step ${position.at + position.steps.length}. Its steps are yours now.` : none], { id: "hunted" })]);
  });
}

/**
 * Keeps the student's place, as far as the new text allows.
 * @param {Files} files
 */
async function reopen(files) {
  stopHunt();
  try {
    summary = await engine.ask("open", { files });
  } catch (error) {
    return showEditError(error);
  }
  showConstants(summary, files);
  const outcomes = summary.runs.map(({ variant, branch, sentence, ok }) => html("li", [`${variant}${branch ? ` in branch ${branch}` : ""} ${sentence}`, !ok && html("b.wrong", [" ✗"])]));
  setChildren("result", [html("p", [html(summary.passes ? "b.right" : "b.wrong", [`The witness ${summary.verdict}.`])]), html("ul", outcomes)]);
  const place = { ...position, branch: storyOf().name };
  await go(place).catch(async (error) => {
    await go({ ...place, steps: [] });
    showNotice([errorView(error, [html("p", ["Your own steps were dropped."])])]);
  });
}

function show() {
  const focused = document.activeElement;
  const [key, wasPicking] = [focused?.getAttribute("data-focus"), byId("offers").contains(focused) || byId("lesson").contains(focused)];
  const [isSecret, step] = [Boolean(shownExercise()), position.at + position.steps.length];
  showHeader(isSecret);
  showControls(isSecret, step);
  byId("lesson").hidden = !lesson.exercises.length;
  setChildren("lesson", lesson.exercises.length ? lessonView(position, move, restart) : []);
  showNow(step);
  setChildren("variants", view.variants.map((track, variant) => {
    const label = hunting?.variant === variant ? "Searching… Stop" : "Find a violation from here";
    const canHunt = !isSecret && !track.end && track.checks.length > 0;
    return trackView(track, step, [canHunt && button(".hunt", [label], () => toggleHunt(variant), { "data-focus": `hunt ${variant}` })]);
  }));
  // Trying the step would answer a question.
  byId("picker").hidden = Boolean(openExercise()?.question);
  showPicker(view, pick);
  setChildren("steps", stepsView(storyOf(), position, horizon(), (to) => move(() => to)));
  // Each change after a measurement costs another layout, so the measurements come last.
  for (const picture of document.querySelectorAll(".picture .scrolls")) picture.scrollLeft = picture.scrollWidth;
  const current = /** @type {HTMLElement} */ (byId("steps").querySelector("[aria-current]"));
  byId("steps").scrollTop = current.offsetTop - byId("steps").clientHeight / 2;
  if (focused?.isConnected) return;
  const same = [...document.querySelectorAll("[data-focus]")].find((element) => element.getAttribute("data-focus") === key);
  const fallback = document.querySelector("#go-on") ?? document.querySelector("#lesson input, #picker:not([hidden]) #offers :is(button, summary)");
  const target = key?.startsWith("step") ? current : wasPicking ? (same ?? fallback) : same;
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/** @param {boolean} isSecret */
function showHeader(isSecret) {
  if (heading?.summary === summary && heading.isSecret === isSecret) return;
  heading = { summary, isSecret };
  const title = isSecret ? `A lesson on ${summary.module}` : summary.title;
  document.title = summary.passes ? title : `✗ The witness ${summary.verdict}: ${title}`;
  /** @type {(branch: string | null, at: number) => void} */
  const jump = (branch, at) => move(() => ({ branch, at, steps: [] }));
  setChildren("summary", isSecret ? [html("h1", [title])] : summaryView(summary, jump));
  const standing = byId("standing");
  standing.hidden = isSecret;
  standing.classList.toggle("fails", !summary.passes);
  setChildren("standing", isSecret ? [] : [summary.passes ? "✓ " : "✗ ", html("span.wide-only", ["The script "]), summary.verdict]);
}

/**
 * @param {boolean} isSecret
 * @param {number} step
 */
function showControls(isSecret, step) {
  const isAway = position.steps.length > 0;
  byId("back").textContent = isAway ? "‹ Undo" : "‹ Back";
  byId("back").ariaDisabled = String(step === 0);
  byId("forward").ariaDisabled = String(position.at >= horizon());
  byId("forward").hidden = isAway;
  byId("position").textContent = isAway ? `${position.at} + ${position.steps.length}` : `${position.at} / ${horizon()}`;
  byId("return").hidden = !isAway;
  // The script holds the solutions.
  byId("edit").hidden = isSecret;
  byId("editor").hidden ||= isSecret;
  byId("edit").ariaPressed = String(!byId("editor").hidden);
  byId("save").hidden = step === 0;
  const branches = isSecret || summary.stories.length < 2 ? [] : summary.stories;
  setChildren("branches", branches.map(({ name }) => {
    const attributes = { "aria-pressed": String(name === position.branch), "data-focus": `branch ${name}` };
    return button("", [html("span.faint.wide-only", ["branch "]), name], () => move(() => ({ branch: name, at: position.at, steps: [] })), attributes);
  }));
}

/** @param {number} number */
function showNow(number) {
  const [own, step] = [position.steps.at(-1), storyOf().steps[position.at - 1]];
  const text = own ?? step?.text;
  setChildren("now", [
    html("p.scene", [own ? "Your own step" : (sceneOf(storyOf(), position.at, horizon())?.[1] ?? "\u00a0")]),
    html("h2", [html("span.number", [String(number)]), text ? html("code", [text]) : "The start", !own && step?.caption && html("span.caption", [step.caption])]),
    view.deadlock && causeView(view.deadlock),
  ]);
}

function restart() {
  act(async () => {
    dropEdits();
    await reopen(GIVEN.files);
    recordProgress({ results: [], turn: 0 });
    await go(startOf(lesson.exercises[0]));
  });
}

function toggleEditor() {
  if (shownExercise()) return;
  byId("editor").hidden = !byId("editor").hidden;
  byId("edit").ariaPressed = String(!byId("editor").hidden);
  if (!byId("editor").hidden) byId("editor").scrollIntoView();
}

/** @type {Record<string, () => void>} */
const ACTIONS = {
  back: () => move(() => (position.steps.length ? { ...position, steps: position.steps.slice(0, -1) } : { ...position, at: position.at - 1 })),
  forward: () => move(() => (position.steps.length ? position : { ...position, at: position.at + 1 })),
  return: () => move(() => ({ ...position, steps: [] })),
  save: () => act(async () => download("steps.witness", await engine.ask("save", { position }))),
  edit: toggleEditor,
  theme: toggleTheme,
  stop: () => engine.stop(),
  run: () => act(() => reopen(editedFiles())),
  reset: () => act(() => (dropEdits(), reopen(GIVEN.files))),
};

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  ArrowLeft: ACTIONS.back,
  ArrowRight: ACTIONS.forward,
  r: ACTIONS.return,
  s: () => /** @type {HTMLElement | null} */ (byId("picker").querySelector("[aria-pressed=true], .offer"))?.focus(),
  e: toggleEditor,
  t: toggleTheme,
};

for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
byId("constants").addEventListener("submit", (event) => (event.preventDefault(), ACTIONS.run()));
textBox.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && ACTIONS.run());
byId("typed").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value: line } = /** @type {HTMLInputElement} */ (byId("line"));
  act(async () => take(await engine.ask("try", { position, line: line.trim() })));
});
addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !chooseFrom(target)) return;
  const isChip = byId("nodes").contains(target);
  showPicker(view, pick);
  if (isChip) /** @type {HTMLElement} */ (byId("nodes").querySelector("[aria-pressed=true]")).focus();
});
addEventListener("keydown", (event) => {
  const shortcut = SHORTCUTS[event.key] ?? SHORTCUTS[event.key.toLowerCase()];
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, pre");
  if (!shortcut || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  shortcut();
});
addEventListener("hashchange", () => {
  clearTimeout(addressTimer);
  act(followAddress);
});
act(async () => {
  summary = await engine.ask("open", { files: GIVEN.files });
  showConstants(summary, GIVEN.files);
  startLesson(summary.exercises);
  await followAddress();
});
