// The exercises, one after the other. Until the last is done, the page shows no more of the story than they need.
"use strict";

/** @typedef {{isRight: boolean, choice?: number, steps?: string[]}} Result Without either, the student gave up. */

const LESSON_KEY = `tlawitness-lesson-${GIVEN.id}`;

const lesson = {
  /** @type {Exercise[]} Those of the files as they were given, whatever is edited later. */
  exercises: [],
  /** @type {Result[]} */
  results: [],
  /** The exercise that is shown. It is past the last once the lesson is done. */
  turn: 0,
  hints: 0,
  /** @type {string | null} Why the student's present steps do not meet the goal. */
  objection: null,
};

/** @param {Exercise[]} exercises */
function startLesson(exercises) {
  lesson.exercises = exercises;
  try {
    Object.assign(lesson, JSON.parse(localStorage.getItem(LESSON_KEY) ?? "{}"));
  } catch {
    // Where a browser keeps no storage for a file, the lesson starts afresh.
  }
}

/** @param {{results?: Result[], turn?: number}} change */
function recordProgress(change) {
  Object.assign(lesson, change, "turn" in change && { hints: 0 });
  try {
    localStorage.setItem(LESSON_KEY, JSON.stringify({ results: lesson.results, turn: lesson.turn }));
  } catch {
    // It then lasts until the page is closed.
  }
}

/** @param {Result} result */
function recordResult(result) {
  recordProgress({ results: [...lesson.results.slice(0, lesson.turn), result] });
}

/** @returns {Exercise | undefined} */
function shownExercise() {
  return lesson.exercises[lesson.turn];
}

function openExercise() {
  return lesson.results[lesson.turn] ? undefined : shownExercise();
}

/** The last step of the story that may be seen. */
function lessonHorizon() {
  const exercise = shownExercise();
  if (!exercise) return Infinity;
  return openExercise() ? exercise.at : (exercise.goal?.end ?? exercise.at + 1);
}

/**
 * @param {Exercise} exercise
 * @returns {Position}
 */
function startOf({ branch, at }) {
  return { branch, at, steps: [] };
}

/** What `tlawitness grade` reads. */
function answersText() {
  const answers = lesson.results.map(({ choice, steps }, at) => {
    const { name } = lesson.exercises[at];
    if (choice !== undefined) return `answer ${name} ${choice + 1}\n`;
    return steps ? `answer ${name}\n${steps.map((line) => `${line}\n`).join("")}` : "";
  });
  return answers.filter(Boolean).join("\n");
}

/**
 * @param {Position} position
 * @param {(find: () => Position) => void} move Draws the page again, too.
 * @param {() => void} onRestart
 * @returns {Child[]}
 */
function lessonView(position, move, onRestart) {
  const [exercise, result, { exercises, results, turn }] = [shownExercise(), lesson.results[lesson.turn], lesson];
  const save = button("", ["Save my answers"], () => download("my.answer", answersText()), { id: "save-answers" });
  if (!exercise) {
    const score = `${results.filter(({ isRight }) => isRight).length} of ${exercises.length} right`;
    return [
      html("p", [html("b", [`The lesson is done: ${score}.`]), " The whole story is open now, and you can edit the spec and search for violations."]),
      html("div.buttons", [save, button("", ["Start again"], onRestart, { id: "restart" })]),
    ];
  }
  const { goal, question } = exercise;
  const whose = exercise.variant && `, about ${exercise.variant}`;
  const head = [html("h4", [`Exercise ${turn + 1} of ${exercises.length}`, whose]), html("p.task", prose(exercise.task))];
  /** @param {Result} given */
  const finish = (given, at = exercise.at) => move(() => (recordResult(given), { ...startOf(exercise), at }));
  if (result) {
    const next = () => move(() => (recordProgress({ turn: turn + 1 }), exercises[turn + 1] ? startOf(exercises[turn + 1]) : position));
    const mark = result.isRight ? html("b.right", ["✓ Right. "]) : html("b.wrong", [question ? "✗ Wrong. " : "Not solved. "]);
    const solution = question ? `The answer is: ${question.choices[question.right]}` : !result.isRight && "The list of steps now shows a solution.";
    return [
      ...head,
      html("p", [mark, ...prose(solution || "")], { id: "judgement" }),
      exercise.explanation && html("p", prose(exercise.explanation)),
      html("div.buttons", [button(".primary", [exercises[turn + 1] ? "Next exercise" : "Finish"], next, { id: "go-on" }), save]),
    ];
  }
  const hints = exercise.hints.slice(0, lesson.hints).map((hint) => html("p.hint", [html("b", ["Hint: "]), ...prose(hint)]));
  const isThere = position.at === exercise.at;
  const buttons = [
    lesson.hints < exercise.hints.length && button("", ["Hint"], () => move(() => (lesson.hints++, position)), { id: "hint", "data-focus": "hint" }),
    (!isThere || position.steps.length > 0) && button("", ["Back to its start"], () => move(() => startOf(exercise)), { id: "to-start" }),
  ];
  if (goal) {
    const isOver = position.steps.length >= goal.within;
    const progress = position.steps.length
      ? [isOver && html("b.wrong", ["✗ "]), `Not yet: ${lesson.objection}. ${isOver ? "Undo a step, or start again." : `The limit is ${goal.within}.`}`]
      : [`Pick steps from the list, at most ${goal.within}. Select a row of the picture to list its steps.`];
    const giveUp = button("", ["Show a solution"], () => finish({ isRight: false }, goal.end), { id: "give-up" });
    return [...head, html("p.faint", isThere ? progress : [`It starts after step ${exercise.at}.`], { id: "progress" }), ...hints, html("div.buttons", [...buttons, giveUp])];
  }
  const choices = (question?.choices ?? []).map((choice, at) => {
    return html("label", [html("input", [], { type: "radio", name: "choice", value: at, required: "" }), html("span", prose(choice))]);
  });
  const form = html("form", [
    html("fieldset", choices, { "aria-label": "Your answer" }),
    ...hints,
    html("div.buttons", [html("button.primary", ["Check my answer"], { id: "answer" }), ...buttons]),
  ]);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const choice = Number(new FormData(/** @type {HTMLFormElement} */ (form)).get("choice"));
    finish({ isRight: choice === question?.right, choice }, exercise.at + 1);
  });
  return [...head, form];
}
