/** Calls functions in a worker, which answers one call at a time and in order. */

/** @typedef {Record<string, (...given: any[]) => unknown>} Functions */

/**
 * @template {Functions} F
 * @typedef {<Name extends keyof F>(name: Name, ...given: Parameters<F[Name]>) => Promise<Awaited<ReturnType<F[Name]>>>} Caller
 */

/**
 * @param {Worker} worker
 * @returns {Caller<any>} to be typed by the worker's functions
 */
export function callsTo(worker) {
  /** @type {{ resolve: (value: any) => void, reject: (error: Error) => void }[]} */
  const waiting = [];
  worker.onmessage = ({ data: { value, error } }) => (error ? waiting.shift()?.reject(new Error(error)) : waiting.shift()?.resolve(value));
  worker.onerror = () => waiting.splice(0).forEach(({ reject }) => reject(new Error("the browser would not run the page's worker")));
  return (name, ...given) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      worker.postMessage({ name, given });
    });
}

/**
 * The worker's side.
 * @param {Functions} functions
 * @returns {void}
 */
export function answerCalls(functions) {
  let previous = Promise.resolve();
  self.onmessage = ({ data: { name, given } }) => {
    const answered = previous.then(() => functions[name]?.(...given));
    previous = answered.then(
      (value) => postMessage({ value }),
      (error) => postMessage({ error: error?.message || `${error}` }),
    );
  };
}
