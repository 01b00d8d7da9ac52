// The quiz: what is asked at which step, and how an answer is judged.
/// <reference lib="es2024.collection" />
"use strict";

/** @typedef {{run: Run, subject: string | null, choices: string[], right: string[], truth: string}} Item */
/**
 * It is asked at `step`, beside the state after step `known`.
 * @typedef {{step: number, known: number, prompt: string, items: Item[], answers: string[] | null}} Question
 */

const VARIANTS = [...new Set(DATA.runs.map((run) => run.variant))];
const BRANCHES = [...new Set(DATA.runs.map((run) => run.branch))];
/** In the order in which they are asked. */
const QUESTIONS = new Map(BRANCHES.map((branch) => [branch, questionsOn(DATA.runs.filter((run) => run.branch === branch))]));

/**
 * Every variant that gets to a step is asked about, so that a question does not tell which of them ends there.
 * @param {Run[]} runs
 * @returns {Question[]}
 */
function questionsOn(runs) {
  /** @type {Question[]} */
  const questions = [];
  /** @type {(step: number, known: number, prompt: string, items: Item[]) => void} */
  const add = (step, known, prompt, items) => void questions.push({ step, known, prompt, items, answers: null });
  for (const step of new Set(runs.filter((run) => !run.search && !run.loop).map((run) => run.end))) {
    const there = runs.filter((run) => (run.search?.after ?? run.end) >= step);
    const prompt = step ? `What happens at step ${step}?` : "What is true at the start?";
    add(step, Math.max(0, step - 1), prompt, there.map((run) => stepItem(run, step)));
  }
  for (const [end, same] of Map.groupBy(runs.filter((run) => !run.search && run.loop), (run) => run.end)) {
    const choices = { fine: "It is fair, and nothing is violated", unfair: "It is unfair" };
    add(end, Math.max(0, end - 1), `Suppose that ${same[0].loop?.text}. What is true of that behaviour?`, same.map((run) => outcomeItem(run, choices, null)));
  }
  const refused = runs.flatMap((run) => run.cannots.map((cannot) => ({ run, cannot })));
  for (const same of Map.groupBy(refused, ({ cannot }) => `${cannot.after} ${cannot.step}`).values()) {
    const [{ after, step }, choices] = [same[0].cannot, ["It can be taken", "It is not enabled"]];
    const items = same.map(({ run }) => ({ run, subject: step, choices, right: [choices[1]], truth: `cannot take ${step}` }));
    add(after, after, "Could this step be taken next?", items);
  }
  for (const [after, same] of Map.groupBy(runs, (run) => run.search?.after)) {
    if (after !== undefined) add(after, after, "A search starts from this state. What does it find?", same.map(searchItem));
  }
  return questions.sort((left, right) => left.step - right.step);
}

/**
 * @param {Run} run
 * @param {number} step
 */
function stepItem(run, step) {
  const choices = {
    fine: step ? "It is taken, and nothing is violated" : "Nothing is violated",
    blocks: step ? "It is not enabled" : "There is no initial state",
    deadlocks: "It ends in a deadlock",
  };
  const taken = DATA.steps[run.steps[step - 1]];
  const item = outcomeItem(run, choices, taken?.written ?? taken?.text ?? null);
  return !run.search && !run.loop && run.end === step ? item : { ...item, right: [choices.fine], truth: "goes on" };
}

/** @param {Run} run */
function searchItem(run) {
  return outcomeItem(run, { fine: "Nothing is violated", deadlocks: "A deadlock" }, null);
}

/**
 * Where several checks are violated at once, each of them is a right answer.
 * @param {Run} run
 * @param {Record<string, string>} choices By outcome, but for violations.
 * @param {string | null} subject
 * @returns {Item}
 */
function outcomeItem(run, choices, subject) {
  /** @param {string} name */
  const violation = (name) => `${name} is violated`;
  const right = run.outcome === "violates" ? run.violated.map(violation) : [choices[run.outcome] ?? choices.fine];
  return { run, subject, choices: [...Object.values(choices), ...run.checks.map(({ name }) => violation(name))], right, truth: run.sentence };
}

/** @param {string | null} branch */
function openQuestion(branch) {
  return QUESTIONS.get(branch)?.find((question) => !question.answers);
}

function isQuizDone() {
  return BRANCHES.every((branch) => !openQuestion(branch));
}

function resetQuiz() {
  for (const question of [...QUESTIONS.values()].flat()) question.answers = null;
}

function score() {
  const marks = [...QUESTIONS.values()].flat().flatMap(({ items, answers }) => items.map((item, at) => item.right.includes(answers?.[at] ?? "")));
  return `${marks.filter(Boolean).length} of ${marks.length} right`;
}

/**
 * @param {Question} question
 * @param {(run: Run) => string} nameOf
 * @param {() => void} onAnswer
 */
function questionView(question, nameOf, onAnswer) {
  const fields = question.items.map(({ run, subject, choices }, at) => {
    const options = choices.map((choice) => html("label", [html("input", [], { type: "radio", name: at, value: choice, required: "" }), choice]));
    return html("fieldset", [html("legend", [html("b", [nameOf(run)]), " ", subject && html("code", [subject])]), ...options]);
  });
  const form = html("form.card.asking", [html("h3", [question.prompt]), html("div.items", fields), html("button", ["Check my answer"], { id: "answer" })]);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = new FormData(/** @type {HTMLFormElement} */ (form));
    question.answers = question.items.map((_, at) => String(given.get(String(at))));
    onAnswer();
  });
  return form;
}

/**
 * @param {Question} question One that has been answered.
 * @param {(run: Run) => string} nameOf
 */
function judgementView({ prompt, items, answers }, nameOf) {
  const lines = items.map(({ run, right, truth }, at) => {
    const isRight = right.includes(answers?.[at] ?? "");
    const mark = html(isRight ? "b.right" : "b.wrong", [isRight ? "✓ Right." : "✗ Wrong."]);
    return html("p", [mark, ` ${nameOf(run)} ${truth}. `, !isRight && html("span.faint", [`You said: ${answers?.[at]}.`])]);
  });
  return html("div.card.judgement", [html("h4", [prompt]), ...lines]);
}
