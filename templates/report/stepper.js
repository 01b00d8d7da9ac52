// Where the reader is, and the keys, buttons and links that move them.
"use strict";

const BRANCHES = [...new Set(DATA.runs.map((run) => run.branch))];

/** The list holds three such blocks of steps around the current one, so that a long run costs no more than a short. */
const BLOCK = 50;

const place = {
  branch: BRANCHES[0],
  step: 0,
  quiz: false,
  /** In a quiz, the step whose outcome the reader has asked for. */
  revealed: -1,
};

/** What the list of steps was last made for. */
let listed = "";
let addressTimer = 0;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const slider = /** @type {HTMLInputElement} */ (byId("slider"));

function runsHere() {
  return DATA.runs.filter((run) => run.branch === place.branch);
}

/** The run whose steps are listed: the first of the longest. */
function teller() {
  return runsHere().reduce((best, run) => (run.steps.length > best.steps.length ? run : best));
}

/**
 * @param {Run} run
 * @param {number} number
 * @returns {Step | undefined}
 */
function stepOf(run, number) {
  return DATA.steps[run.steps[number - 1]];
}

/** @param {number} step */
function address(step) {
  const branch = place.branch === null ? "" : `branch=${encodeURIComponent(place.branch)}&`;
  return `#${branch}step=${step}${place.quiz ? "&quiz" : ""}`;
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  place.branch = BRANCHES.find((branch) => branch === given.get("branch")) ?? BRANCHES[0];
  place.quiz = given.has("quiz");
  go(Math.trunc(Number(given.get("step"))) || 0);
}

/** @param {number} step */
function go(step) {
  place.step = Math.max(0, Math.min(step, teller().steps.length));
  place.revealed = -1;
  show();
}

/** @param {number} step */
function moveTo(step) {
  go(step);
  // Browsers refuse more than a few changes of address a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, 120);
}

function writeAddress() {
  clearTimeout(addressTimer);
  history.replaceState(null, "", address(place.step));
}

/** Whether a quiz still keeps to itself what came of this step. */
function isAsking() {
  return place.quiz && place.revealed !== place.step && runsHere().some((run) => run.end === place.step);
}

function forward() {
  if (!isAsking()) return moveTo(place.step + 1);
  place.revealed = place.step;
  show();
}

/** @param {number} direction */
function toScene(direction) {
  const ends = [0, ...teller().scenes.map(([start]) => start), teller().steps.length];
  const beyond = ends.filter((end) => (end - place.step) * direction > 0);
  moveTo((direction > 0 ? beyond[0] : beyond.at(-1)) ?? place.step);
}

/** @param {string | null} branch */
function toBranch(branch) {
  place.branch = branch;
  moveTo(place.step);
}

function toggleQuiz() {
  place.quiz = !place.quiz;
  moveTo(place.step);
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function show() {
  const [runs, lead, { step }] = [runsHere(), teller(), place];
  const focused = document.activeElement?.getAttribute("data-focus");
  document.body.classList.toggle("quiz", place.quiz);
  showControls(lead);
  showNow(lead);
  byId("variants").replaceChildren(...runs.map((run) => variantView(run, lead)));
  for (const picture of document.querySelectorAll(".picture .scrolls")) picture.scrollLeft = picture.scrollWidth;

  const title = lead.messages.length ? "Messages" : "Who acts";
  const hasDiagram = DATA.lifelines.length > 0 && lead.frames.length > 0;
  byId("diagram").hidden = !hasDiagram;
  if (hasDiagram) {
    const diagram = diagramView(lead, step, place.quiz ? step : Infinity);
    byId("diagram").replaceChildren(html("h3", [title, runs.length > 1 && html("span.faint", [` in ${lead.variant}`])]), diagram);
  }
  showSource(runs);
  showSteps(lead);
  for (const element of document.querySelectorAll("summary")) {
    if (focused && element.dataset.focus === focused) element.focus({ preventScroll: true });
  }
}

/** @param {Run} lead */
function showControls(lead) {
  const last = lead.steps.length;
  slider.max = String(last);
  slider.value = String(place.step);
  byId("position").textContent = `${place.step} / ${last}`;
  byId("forward").textContent = isAsking() ? "Reveal" : "Next ›";
  for (const id of ["first", "back"]) byId(id).ariaDisabled = String(place.step === 0);
  for (const id of ["forward", "last"]) byId(id).ariaDisabled = String(place.step === last && !isAsking());
  byId("quiz").ariaPressed = String(place.quiz);
  byId("branches").querySelectorAll("button").forEach((button, at) => (button.ariaPressed = String(BRANCHES[at] === place.branch)));
}

/** @param {Run} lead */
function showSteps(lead) {
  const [list, known] = [byId("steps"), place.quiz ? place.step : lead.steps.length];
  const first = Math.max(0, Math.floor(place.step / BLOCK) - 1) * BLOCK;
  const last = Math.min(known, first + 3 * BLOCK);
  const wanted = `${place.branch} ${first} ${last} ${place.quiz} ${isAsking()}`;
  const hadFocus = list.contains(document.activeElement) && document.activeElement !== list;
  if (listed !== wanted) {
    listed = wanted;
    const items = document.createDocumentFragment();
    const scenes = lead.scenes.filter(([start]) => start >= first - 1).reverse();
    if (first > 0) items.append(html("a.faint", ["Earlier steps"], { href: address(first - 1) }));
    for (let number = first; number <= last; number++) {
      while ((scenes.at(-1)?.[0] ?? Infinity) < number) items.append(html("h3", [scenes.pop()?.[1]]));
      const step = stepOf(lead, number);
      const endings = runsHere().filter((run) => run.end === number && !(isAsking() && number === known));
      const text = html("span", [
        step ? html("code", [step.text]) : "The start",
        step?.caption && html("span.caption", [step.caption]),
        ...endings.map((run) => html("span.ending", [`${run.variant} ${run.outcome}`], { "data-outcome": run.outcome })),
      ]);
      items.append(html("a", [html("span.number", [String(number)]), text], { href: address(number), id: `step-${number}`, tabindex: -1 }));
    }
    if (last < known) items.append(html("a.faint", ["Later steps"], { href: address(last + 1) }));
    else if (known < lead.steps.length) items.append(html("p.question", ["Which step comes next?"]));
    list.replaceChildren(items);
  }
  const [old, current] = [list.querySelector("[aria-current]"), byId(`step-${place.step}`)];
  old?.removeAttribute("aria-current");
  old?.setAttribute("tabindex", "-1");
  fill(current, { "aria-current": "step", tabindex: 0 }, []);
  if (hadFocus) current.focus({ preventScroll: true });
  const [top, room] = [current.offsetTop - list.scrollTop, list.clientHeight];
  if (top < 40 || top > room - 120) list.scrollTop = current.offsetTop - room / 3;
}

/** @param {Run} lead */
function showNow(lead) {
  const step = stepOf(lead, place.step);
  const scene = lead.scenes.findLast(([start]) => start < place.step || (start === lead.steps.length && start === 0));
  byId("now").replaceChildren(
    html("p.scene", [scene?.[1] ?? (lead.scenes.length > 0 && "\u00a0")]),
    html("h2", [
      html("span.number", [String(place.step)]),
      step ? html("code", [step.text]) : "The start",
      step?.caption && html("span.caption", [step.caption]),
    ]),
  );
}

/** @param {Run[]} runs */
function showSource(runs) {
  /** @type {Map<number | null, string[]>} */
  const users = new Map();
  for (const run of runs) {
    const step = stepOf(run, place.step);
    if (step) users.set(step.source, [...(users.get(step.source) ?? []), run.variant]);
  }
  const views = [...users].flatMap(([source, variants]) => [users.size > 1 && html("h4", [variants.join(", ")]), ...sourceView(source)]);
  const none = !views.length && html("p.faint", ["No step has been taken yet."]);
  byId("source").replaceChildren(html("h3", ["The action in the spec"]), html("div", [...views, none]));
}

/**
 * @param {Run} run
 * @param {Run} lead
 */
function variantView(run, lead) {
  const isHidden = isAsking() && run.end >= place.step;
  const hasEnded = run.end <= place.step && !isHidden;
  const [own, listedStep] = [stepOf(run, place.step), stepOf(lead, place.step)];
  const badge = hasEnded ? html("span.badge", [run.sentence], { "data-outcome": run.outcome }) : isHidden && html("span.question", ["What is the outcome?"]);
  const card = html("section.card.variant", [html("div.heading", [html("h3", [run.variant]), badge])], { "data-variant": run.variant });
  if (!run.frames.length) return card;

  // While a quiz asks whether a step is blocked, to show it taken would give the answer away.
  const isOpenQuestion = isHidden && runsHere().some((other) => other.outcome === "blocks" && other.end === place.step);
  const step = Math.max(0, Math.min(place.step - Number(isOpenQuestion), run.frames.length - 1));
  const [[values, rows], before] = [frameOf(run, step), frameOf(run, step === place.step ? Math.max(0, step - 1) : step)];
  const known = place.quiz ? place.step - Number(isHidden) : Infinity;
  const explanations = hasEnded && run.end === place.step ? run.explanations : [];
  fill(card, { "data-step": step }, [
    html("div.drawing", [
      pictureView(run, rows, before[1]),
      step < place.step && html("p.note", [`This is the state after step ${step}${isHidden ? "" : ", where this run ends"}.`]),
      own && own.text !== listedStep?.text && html("p.note", ["Its own step: ", html("code", [own.text])]),
      messagesView(run, step),
    ]),
    checksView(run, { step, known, last: lead.steps.length }) ?? html("div"),
    html("div", [
      ...explanations.map(whyView),
      variablesView(run, values, before[0]),
    ]),
  ]);
  return card;
}

/** @type {Record<string, () => void>} */
const COMMANDS = {
  first: () => moveTo(0),
  back: () => moveTo(place.step - 1),
  forward,
  last: () => moveTo(Infinity),
  quiz: toggleQuiz,
  theme: toggleTheme,
};

/** @type {Record<string, () => void>} */
const KEYS = {
  Home: COMMANDS.first,
  ArrowLeft: COMMANDS.back,
  ArrowRight: forward,
  End: COMMANDS.last,
  "[": () => toScene(-1),
  "]": () => toScene(1),
  b: () => toBranch(BRANCHES[(BRANCHES.indexOf(place.branch) + 1) % BRANCHES.length]),
  q: toggleQuiz,
  t: toggleTheme,
};

for (const [id, command] of Object.entries(COMMANDS)) byId(id).addEventListener("click", command);
slider.addEventListener("input", () => moveTo(Number(slider.value)));
byId("diagram").addEventListener("click", ({ target }) => {
  const step = target instanceof Element && target.closest("[data-step]")?.getAttribute("data-step");
  if (step) moveTo(Number(step));
});
for (const outcome of document.querySelectorAll("a.outcome")) {
  outcome.addEventListener("click", () => scrollTo({ top: document.querySelector("header")?.offsetHeight }));
}
addEventListener("keydown", (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  // On a wide block of text that has the focus, the arrows scroll it.
  const isScrolling = event.target instanceof HTMLPreElement && event.target.scrollWidth > event.target.clientWidth;
  if (!command || event.altKey || event.ctrlKey || event.metaKey || isScrolling) return;
  event.preventDefault();
  command();
});
// A link to the address that is about to be replaced would otherwise do nothing.
addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && writeAddress());
addEventListener("hashchange", () => {
  clearTimeout(addressTimer);
  readAddress();
});
for (const branch of BRANCHES.filter((name) => name !== null)) {
  const button = html("button", [html("span.faint", ["branch "]), branch]);
  button.addEventListener("click", () => toBranch(branch));
  byId("branches").append(button);
}
readAddress();
if (place.step > 0) scrollTo({ top: document.querySelector("header")?.offsetHeight });
