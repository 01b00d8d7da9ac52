// Editing the constants, the spec and the script.
"use strict";

const textBox = /** @type {HTMLTextAreaElement} */ (byId("text"));
const fileList = /** @type {HTMLSelectElement} */ (byId("file"));

/** The texts as they are being edited, which the engine may not have seen. */
let drafts = { ...GIVEN.files.texts };

/** @param {string} path */
function shortName(path) {
  return path.replace(/^files\//, "");
}

/** @param {string} path */
function showFile(path) {
  fileList.value = path;
  textBox.value = drafts[path];
  byId("cursor").textContent = "";
}

/** @param {Place} place */
function showPlace({ file, line, start, end }) {
  showFile(file);
  textBox.focus({ preventScroll: true });
  textBox.setSelectionRange(start, end);
  textBox.scrollTop = (textBox.scrollHeight * (line - 4)) / textBox.value.split("\n").length;
  byId("cursor").textContent = `line ${line}`;
}

/** @returns {Files} */
function editedFiles() {
  return { ...GIVEN.files, texts: { ...drafts } };
}

function dropEdits() {
  drafts = { ...GIVEN.files.texts };
  showFile(fileList.value);
}

/**
 * Each field edits a range of its file. Typing into that file moves the ranges, so its fields wait for the next run.
 * @param {Summary} summary
 * @param {Files} files Those that the summary is of.
 */
function showConstants({ constants }, files) {
  const inputs = constants.map(({ name, place }) => {
    const value = files.texts[place.file].slice(place.start, place.end);
    const isLocked = value.includes("\n");
    return /** @type {HTMLInputElement} */ (html("input", [], { value, "data-constant": name, "data-file": place.file, spellcheck: "false", ...(isLocked && { disabled: "" }) }));
  });
  const fields = constants.map(({ name, variant }, at) => html("label", [html("span", [name, variant && html("span.faint", [` in ${variant}`])]), inputs[at]]));
  setChildren("constants", [...fields, html("button", [], { hidden: "" })]);
  byId("constants").oninput = ({ target }) => {
    const { file } = constants[inputs.indexOf(/** @type {HTMLInputElement} */ (target))].place;
    const edits = constants.map(({ place }, at) => ({ ...place, input: inputs[at] })).filter((edit) => edit.file === file && !edit.input.disabled);
    edits.sort((left, right) => right.start - left.start);
    drafts[file] = edits.reduce((text, { start, end, input }) => text.slice(0, start) + input.value + text.slice(end), files.texts[file]);
    showFile(fileList.value);
  };
}

/** @param {unknown} error */
function showEditError(error) {
  const places = error instanceof EngineError ? error.places.filter(({ file }) => Object.hasOwn(drafts, file)) : [];
  const links = places.map((place) => button(".link", [`${shortName(place.file)}:${place.line}`], () => showPlace(place)));
  setChildren("result", [errorView(error, [html("div.buttons", links)]), html("p.faint", ["The page still shows the last text that could be run."])]);
  if (places.length) showPlace(places[0]);
}

fileList.append(...Object.keys(drafts).map((path) => html("option", [shortName(path)], { value: path })));
fileList.addEventListener("change", () => showFile(fileList.value));
textBox.addEventListener("input", () => {
  drafts[fileList.value] = textBox.value;
  for (const input of byId("constants").querySelectorAll("input")) input.disabled ||= input.dataset.file === fileList.value;
});
for (const event of ["keyup", "click"]) {
  textBox.addEventListener(event, () => (byId("cursor").textContent = `line ${textBox.value.slice(0, textBox.selectionStart).split("\n").length}`));
}
byId("download").addEventListener("click", () => download(fileList.value.replace(/.*\//, ""), textBox.value));
showFile(GIVEN.files.script);
