// Runs the engine. The first message holds its WebAssembly, and each later one a request, which gets one answer.
"use strict";

{
  /** @typedef {{memory: WebAssembly.Memory, buffer(length: number): number, answer(): number}} EngineExports */

  /** @type {(exports: EngineExports, request: string) => string} */
  const answer = (exports, request) => {
    const bytes = new TextEncoder().encode(request);
    // Addresses come as signed numbers, and the memory moves whenever it grows.
    /** @type {(length: number) => Uint8Array} */
    const buffer = (length) => {
      const address = exports.buffer(length) >>> 0;
      return new Uint8Array(exports.memory.buffer, address, length);
    };
    buffer(bytes.length).set(bytes);
    return new TextDecoder().decode(buffer(exports.answer()));
  };

  /** @param {ArrayBuffer} wasm */
  const start = async (wasm) => {
    const compiled = await WebAssembly.compile(wasm);
    /** @type {WebAssembly.Imports} */
    const imports = { page: { milliseconds: () => performance.now() } };
    // The crate that reads jars brings along imports of wasm-bindgen, which the engine never calls.
    for (const { module, name } of WebAssembly.Module.imports(compiled)) {
      (imports[module] ??= {})[name] ??= () => {
        throw new Error(`${name} was called`);
      };
    }
    return WebAssembly.instantiate(compiled, imports);
  };

  onmessage = ({ data: wasm }) => {
    const starting = start(wasm);
    onmessage = async ({ data: request }) => {
      try {
        const instance = await starting;
        postMessage(answer(/** @type {EngineExports} */ (/** @type {unknown} */ (instance.exports)), request));
      } catch (fault) {
        postMessage(JSON.stringify({ crash: String(fault) }));
      }
    };
  };
}
