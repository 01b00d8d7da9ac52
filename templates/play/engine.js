// The engine in its worker, and the types of what it is asked and answers. `src/play` is the other side.
"use strict";

/** @typedef {{script: string, texts: Record<string, string>}} Files */
/** @typedef {{branch: string | null, at: number, steps: string[]}} Position So many steps of the story, then one's own. */
/** @typedef {{file: string, line: number, start: number, end: number}} Place */
/** @typedef {{name: string | null, loop: string | null, steps: {text: string, caption: string | null}[], scenes: [number, string][]}} Story */
/**
 * It is a goal or a question. The story's steps up to `end` solve a goal.
 * @typedef {object} Exercise
 * @property {string} name
 * @property {string} task
 * @property {string[]} hints
 * @property {string | null} explanation
 * @property {string | null} variant Where the script names one.
 * @property {string | null} branch
 * @property {number} at
 * @property {{within: number, end: number} | null} goal
 * @property {{choices: string[], right: number} | null} question
 */
/** @typedef {{message: string, place: string | null, reason: string, help: string | null}} Notice */
/**
 * @typedef {object} Summary
 * @property {string} title
 * @property {string | null} about
 * @property {string} module
 * @property {boolean} passes
 * @property {string} verdict
 * @property {{variant: string, branch: string | null, outcome: string, sentence: string, step: number, ok: boolean, as_declared: boolean}[]} runs
 * @property {Notice[]} failures
 * @property {Notice[]} warnings
 * @property {{heading: string, text: string}[]} remarks
 * @property {Story[]} stories
 * @property {{name: string, variant: string | null, place: Place}[]} constants
 * @property {Exercise[]} exercises
 */
/** @typedef {Explanation & {sentence: string | null, excerpt: {place: string, before: string, marked: string, after: string} | null}} Cause */
/**
 * One variant at a position.
 * @typedef {object} Track
 * @property {string} variant
 * @property {string[]} variables
 * @property {number} leading
 * @property {boolean} pictured
 * @property {number} steps Those that it has taken.
 * @property {[Frame, Frame]} frames Before the last step, and now.
 * @property {{text: string, to: string, id: string, isNew: boolean}[]} messages
 * @property {{name: string, isBroken: boolean}[]} checks
 * @property {{outcome: string, sentence: string, explanations: Cause[]} | null} end
 */
/** @typedef {{text: string, changes: string[], node: string | null, messages: string[], variants: number[]}} Offer */
/** @typedef {{variants: Track[], offers: Offer[], more: number, deadlock: Cause | null}} View */
/** @typedef {{line: string | null, refusals: {variant: string, explanations: Cause[]}[]}} Attempt */
/**
 * @typedef {object} Requests Each with what it takes and what it gives.
 * @property {[{files: Files}, Summary]} open
 * @property {[{position: Position}, View]} view
 * @property {[{position: Position, offer: number}, Attempt]} pick
 * @property {[{position: Position, line: string}, Attempt]} try
 * @property {[{exercise: number, steps: string[]}, string | null]} judge
 * @property {[{position: Position, variant: number, seconds: number}, {steps: string[] | null, states: number, isComplete: boolean}]} hunt
 * @property {[{position: Position}, string]} save
 */

class EngineError extends Error {
  /** @param {{message: string, help?: string | null, places?: Place[]}} details */
  constructor({ message, help = null, places = [] }) {
    super(message);
    this.help = help;
    this.places = places;
  }
}

const WORKER_ADDRESS = URL.createObjectURL(new Blob([byId("worker").textContent ?? ""], { type: "text/javascript" }));
const WASM = unpackedEngine();

function unpackedEngine() {
  const text = atob(byId("engine").textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** It takes one request at a time. After a stop or a crash, the next request starts a new worker on the same files. */
class Engine {
  /** @param {Files | null} files */
  constructor(files) {
    this.files = files;
    /** @type {Worker | null} */
    this.worker = null;
    /** @type {(error: EngineError) => void} */
    this.reject = () => {};
  }

  /**
   * @template {keyof Requests} Kind
   * @param {Kind} ask
   * @param {Requests[Kind][0]} details
   * @returns {Promise<Requests[Kind][1]>}
   */
  async ask(ask, details) {
    if (!this.worker) {
      const wasm = await WASM;
      this.worker = new Worker(WORKER_ADDRESS);
      this.worker.postMessage(wasm);
      if (this.files) await this.ask("open", { files: this.files });
    }
    const worker = this.worker;
    const text = await new Promise((resolve, reject) => {
      this.reject = reject;
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => resolve('{"crash": "its worker did not start"}');
      worker.postMessage(JSON.stringify({ ask, ...details }));
    });
    const { ok, error, crash } = JSON.parse(text);
    if (crash) {
      this.stop();
      throw new EngineError({ message: `The engine broke down: ${crash}`, help: "a browser has less stack and memory than `tlawitness run`" });
    }
    if (error) throw new EngineError(error);
    if ("files" in details) this.files = details.files;
    return ok;
  }

  stop() {
    this.worker?.terminate();
    this.worker = null;
    this.reject(new EngineError({ message: "Stopped." }));
  }
}

/** @type {{id: string, files: Files}} */
const GIVEN = JSON.parse(byId("files").textContent ?? "");
const engine = new Engine(null);
