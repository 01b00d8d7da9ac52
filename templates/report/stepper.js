// Where the reader is, and the keys, buttons and links that move them.
"use strict";

/** The list holds three such blocks of steps around the current one, so that a long run costs no more than a short. */
const BLOCK = 50;

const place = { branch: BRANCHES[0], step: 0, quiz: false };
/** Whether the page was made as a quiz, so that only answers end it. */
const IS_HANDOUT = document.documentElement.hasAttribute("data-handout");

/** What the list of steps was last made for. */
let listed = "";
let addressTimer = 0;

const slider = /** @type {HTMLInputElement} */ (byId("slider"));

function runsHere() {
  return DATA.runs.filter((run) => run.branch === place.branch);
}

/**
 * The run that a step is told from: the first that takes it. Its numbers are those of the other reports.
 * @param {number} step
 */
function teller(step) {
  return runsHere().find((run) => run.steps.length >= step) ?? runsHere()[0];
}

/** Whether a quiz still hides names, captions and outcomes. */
function isSecret() {
  return place.quiz && !isQuizDone();
}

/** A quiz goes no further than its next question. */
function lastStep() {
  const question = place.quiz ? openQuestion(place.branch) : undefined;
  return question?.step ?? Math.max(...runsHere().map((run) => run.steps.length));
}

function questionHere() {
  const question = place.quiz ? openQuestion(place.branch) : undefined;
  return question?.step === place.step ? question : undefined;
}

/** The last step of which all may be shown. */
function knownStep() {
  return isSecret() ? (questionHere()?.known ?? place.step) : Infinity;
}

/**
 * Whether a quiz has had the answer to what becomes of this run.
 * @param {Run} run
 */
function isOutcomeKnown(run) {
  const asked = QUESTIONS.get(run.branch)?.filter(({ items }) => items.some((item) => item.run === run && item.truth === run.sentence));
  return !place.quiz || Boolean(asked?.every((question) => question.answers));
}

/** @param {string} variant A name such as `fixed` would answer a quiz. */
function variantName(variant) {
  if (!isSecret()) return variant;
  return VARIANTS.length > 1 ? `Variant ${String.fromCharCode(65 + (VARIANTS.indexOf(variant) % 26))}` : "The spec";
}

/**
 * Arguments that a run filled in would tell that the step can be taken.
 * @param {Step} step
 * @param {number} number
 */
function stepText(step, number) {
  return number > knownStep() ? (step.written ?? step.text) : step.text;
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
  const [branch, step] = [given.get("branch"), given.get("step")];
  place.branch = BRANCHES.find((name) => name === branch) ?? BRANCHES[0];
  place.quiz = given.has("quiz") || (IS_HANDOUT && !isQuizDone());
  const isStep = step === null || (/^\d+$/.test(step) && (place.quiz || Number(step) <= lastStep()));
  const isBranch = branch === null || branch === place.branch;
  go(isStep && isBranch ? Number(step) : 0);
  const missing = isBranch ? `step "${step}"` : `branch "${branch}"`;
  byId("lost").textContent = `This link names the ${missing}, which the witness does not have. Here is the start.`;
  byId("lost").hidden = isStep && isBranch;
  const isBelowHeader = scrollY >= (document.querySelector("header")?.offsetHeight ?? 0) - 1;
  if ((step !== null || !isBranch) && !(isBelowHeader && byId("steps").contains(document.activeElement))) scrollToStage();
}

function scrollToStage() {
  scrollTo({ top: document.querySelector("header")?.offsetHeight });
}

/** @param {number} step */
function go(step) {
  place.step = Math.max(0, Math.min(step, lastStep()));
  byId("lost").hidden = true;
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

function forward() {
  if (questionHere()) byId("question").querySelector("input")?.focus();
  else moveTo(nextRound() ?? place.step + 1);
}

/** At the last step of a loop, its first step. */
function nextRound() {
  const { loop, end } = teller(place.step);
  return loop && !place.quiz && place.step === end && end === lastStep() && loop.after < end ? loop.after + 1 : undefined;
}

/** @param {number} direction */
function toScene(direction) {
  const ends = [0, ...teller(place.step).scenes.map(([start]) => start), lastStep()];
  const beyond = ends.filter((end) => (end - place.step) * direction > 0);
  moveTo((direction > 0 ? beyond[0] : beyond.at(-1)) ?? place.step);
}

/** @param {string | null} branch */
function toBranch(branch) {
  place.branch = branch;
  moveTo(place.step);
}

function toggleQuiz() {
  if (IS_HANDOUT && isSecret()) return;
  place.quiz = !place.quiz;
  if (place.quiz) resetQuiz();
  moveTo(place.quiz ? 0 : place.step);
}

function show() {
  const [runs, lead, { step }] = [runsHere(), teller(place.step), place];
  const focused = document.activeElement?.getAttribute("data-focus");
  document.documentElement.classList.toggle("quiz", isSecret());
  document.title = isSecret() ? "Quiz" : DATA.title;
  for (const name of document.querySelectorAll("[data-name]")) name.textContent = variantName(name.getAttribute("data-name") ?? "");
  showControls();
  showNow(lead);
  showQuestion();
  byId("variants").replaceChildren(...runs.map((run) => variantView(run, lead)));
  for (const picture of document.querySelectorAll(".picture .scrolls")) picture.scrollLeft = picture.scrollWidth;

  const title = lead.messages.length ? "Messages" : "Who acts";
  const hasDiagram = DATA.lifelines.length > 0 && lead.frames.length > 0;
  byId("diagram").hidden = !hasDiagram;
  if (hasDiagram) {
    const whose = runs.length > 1 && html("span.faint", [` in ${variantName(lead.variant)}`]);
    byId("diagram").replaceChildren(html("h3", [title, whose]), diagramView(lead, step, knownStep()));
  }
  showSource(runs);
  showSteps();
  for (const element of document.querySelectorAll("summary")) {
    if (focused && element.dataset.focus === focused) element.focus({ preventScroll: true });
  }
}

function showControls() {
  const last = lastStep();
  slider.max = String(last);
  slider.value = String(place.step);
  byId("position").textContent = `${place.step} / ${last}`;
  for (const id of ["first", "back"]) byId(id).ariaDisabled = String(place.step === 0);
  for (const id of ["forward", "last"]) byId(id).ariaDisabled = String(place.step === last);
  if (nextRound()) byId("forward").ariaDisabled = "false";
  byId("forward").textContent = nextRound() ? "Again ↺" : "Next ›";
  byId("quiz").ariaPressed = String(place.quiz);
  byId("quiz").hidden = IS_HANDOUT && isSecret();
  byId("branches").querySelectorAll("button").forEach((button, at) => {
    button.ariaPressed = String(BRANCHES[at] === place.branch);
    button.replaceChildren(html("span.faint.wide-only", ["branch "]), isSecret() ? String(at + 1) : String(BRANCHES[at]));
  });
}

function showQuestion() {
  /** @param {Run} run */
  const nameOf = (run) => variantName(run.variant);
  const answered = QUESTIONS.get(place.branch)?.filter(({ step, answers }) => place.quiz && answers && step === place.step) ?? [];
  const views = answered.map((question) => judgementView(question, nameOf));
  const [question, other] = [questionHere(), BRANCHES.find(openQuestion)];
  if (question) {
    views.push(questionView(question, nameOf, showJudgement));
  } else if (place.quiz && other === undefined) {
    views.push(html("p.card", [html("b", [`The quiz is done: ${score()}.`]), " The titles, captions and verdict are shown now."], { id: "score" }));
  } else if (place.quiz && other !== undefined && !openQuestion(place.branch)) {
    const button = html("button", ["On to the next branch"], { id: "next-branch" });
    button.addEventListener("click", () => toBranch(other));
    views.push(button);
  }
  byId("question").replaceChildren(...views);
}

function showJudgement() {
  show();
  scrollToStage();
}

function showSteps() {
  const [list, shown] = [byId("steps"), isSecret() ? place.step : lastStep()];
  const first = Math.max(0, Math.floor(place.step / BLOCK) - 1) * BLOCK;
  const last = Math.min(shown, first + 3 * BLOCK);
  const wanted = `${place.branch} ${first} ${last} ${isSecret()} ${knownStep()} ${runsHere().map(isOutcomeKnown)}`;
  const hadFocus = list.contains(document.activeElement) && document.activeElement !== list;
  if (listed !== wanted) {
    listed = wanted;
    const items = document.createDocumentFragment();
    if (first > 0) items.append(html("a.faint", ["Earlier steps"], { href: address(first - 1) }));
    for (let number = first; number <= last; number++) items.append(...stepItems(number));
    if (last < shown) items.append(html("a.faint", ["Later steps"], { href: address(last + 1) }));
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

/**
 * A step of the list, below the headings that start at it.
 * @param {number} number
 */
function stepItems(number) {
  const [run, earlier] = [teller(number), teller(Math.max(0, number - 1))];
  const step = stepOf(run, number);
  const scenes = isSecret() ? [] : run.scenes.filter(([start]) => start === number - 1).map(([, title]) => title);
  const own = run !== earlier && `${variantName(run.variant)} goes on`;
  const found = run.search?.after === number - 1 && `Found by the search of ${variantName(run.variant)}`;
  const endings = runsHere().filter((each) => each.end === number && isOutcomeKnown(each));
  const text = html("span", [
    step ? html("code", [stepText(step, number)]) : "The start",
    !isSecret() && step?.caption && html("span.caption", [step.caption]),
    ...cannotsAfter(run, number).map((cannot) => html("span.ending", ["cannot ", html("code", [cannot.step])], { "data-outcome": "blocks" })),
    ...endings.map((each) => html("span.ending", [`${variantName(each.variant)} ${each.search || each.loop ? each.sentence : each.outcome}`], { "data-outcome": each.outcome })),
  ]);
  const isLooping = number > (run.loop?.after ?? Infinity);
  const loop = run.loop?.after === number - 1 && `The loop: ${run.loop.text}`;
  const link = html(isLooping ? "a.looping" : "a", [html("span.number", [String(number)]), text], { href: address(number), id: `step-${number}`, tabindex: -1 });
  return [...[...scenes, found || own, loop].flatMap((title) => (title ? [html("h3", [title])] : [])), link];
}

/**
 * @param {Run} run
 * @param {number} number
 */
function cannotsAfter(run, number) {
  const isAsked = place.quiz && openQuestion(place.branch)?.step === number;
  return isAsked ? [] : run.cannots.filter((cannot) => cannot.after === number);
}

/** @param {Run} lead */
function showNow(lead) {
  const step = stepOf(lead, place.step);
  const scenes = isSecret() ? [] : lead.scenes;
  const scene = scenes.findLast(([start]) => start < place.step || (start === lead.steps.length && start === 0));
  const found = place.step > (lead.search?.after ?? Infinity) && `Found by the search of ${variantName(lead.variant)}`;
  byId("now").replaceChildren(
    html("p.scene", [found || (scene?.[1] ?? (scenes.length > 0 && "\u00a0"))]),
    html("h2", [
      html("span.number", [String(place.step)]),
      step ? html("code", [stepText(step, place.step)]) : "The start",
      !isSecret() && step?.caption && html("span.caption", [step.caption]),
      place.step > (lead.loop?.after ?? Infinity) && html("span.caption.warned", ["↺ in the loop"]),
    ]),
  );
}

/** @param {Run[]} runs */
function showSource(runs) {
  const users = Map.groupBy(runs.filter((run) => stepOf(run, place.step)), (run) => stepOf(run, place.step)?.source ?? null);
  const views = [...users].flatMap(([source, same]) => {
    return [users.size > 1 && html("h4", [same.map((run) => variantName(run.variant)).join(", ")]), ...sourceView(source, isSecret())];
  });
  const none = !views.length && html("p.faint", ["No step has been taken yet."]);
  byId("source").replaceChildren(html("h3", ["The action in the spec"]), html("div", [...views, none]));
}

/**
 * @param {Run} run
 * @param {Run} lead
 */
function variantView(run, lead) {
  const hasEnded = run.end <= place.step && isOutcomeKnown(run);
  const [own, listedStep] = [stepOf(run, place.step), stepOf(lead, place.step)];
  const isFailing = run.fails && !isSecret();
  const heading = html("div.heading", [
    html("h3", [variantName(run.variant), isFailing && " ", isFailing && html("span.pill.fails", ["✗ fails"])]),
    hasEnded && html("span.badge", [run.sentence], { "data-outcome": run.outcome }),
  ]);
  const card = html(isFailing ? "section.card.variant.failing" : "section.card.variant", [heading], { "data-variant": run.variant });
  if (!run.frames.length) return card;

  const known = knownStep();
  const step = Math.min(place.step, known, run.frames.length - 1);
  const [[values, rows], before] = [frameOf(run, step), frameOf(run, step === place.step ? Math.max(0, step - 1) : step)];
  const explanations = [
    ...(hasEnded && run.end === place.step ? run.explanations : []),
    ...cannotsAfter(run, place.step).map((cannot) => cannot.explanation),
  ];
  const searched = hasEnded && run.search && run.search.after === run.end && !run.violated.length ? run.search : null;
  const isOwn = own && listedStep && stepText(own, place.step) !== stepText(listedStep, place.step);
  // At the start, a quiz shows the state but not yet which checks are true of it.
  const checked = questionHere()?.step === 0 && !isOutcomeKnown(run) ? -1 : known;
  fill(card, { "data-step": step }, [
    html("div.drawing", [
      pictureView(run, rows, before[1]),
      searched && html("p.note", ["Its search started from this state. It found no run to show."]),
      !searched && step < place.step && html("p.note", [`This is the state after step ${step}${hasEnded ? ", where this run ends" : ""}.`]),
      isOwn && html("p.note", ["Its own step: ", html("code", [stepText(own, place.step)])]),
      messagesView(run, step),
    ]),
    checksView(run, { step, known: checked, last: lastStep(), searched, isSecret: isSecret() }) ?? html("div"),
    html("div", [...explanations.map(whyView), variablesView(run, values, before[0])]),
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
// The address holds the reader's place, so this link must not change it.
byId("to-notes").addEventListener("click", (event) => {
  event.preventDefault();
  byId("notes").scrollIntoView();
});
for (const outcome of document.querySelectorAll("a.outcome")) outcome.addEventListener("click", scrollToStage);
addEventListener("keydown", (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  // On a wide block of text that has the focus, the arrows scroll it.
  const isScrolling = event.target instanceof HTMLPreElement && event.target.scrollWidth > event.target.clientWidth;
  // Among a question's choices, they choose.
  const isChoosing = event.target instanceof HTMLInputElement && event.target.type === "radio";
  if (!command || isChoosing || event.altKey || event.ctrlKey || event.metaKey || isScrolling) return;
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
  const button = html("button");
  button.addEventListener("click", () => toBranch(branch));
  byId("branches").append(button);
}
// On a phone, an open diff would push the stepper off the first screens.
for (const difference of document.querySelectorAll("details.difference")) {
  difference.toggleAttribute("open", innerWidth > 750 || difference.querySelectorAll("[data-sign]").length <= 4);
}
readAddress();
