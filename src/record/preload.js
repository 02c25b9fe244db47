// Loaded by `v8prof record` before the program, in every process and worker. It turns the
// program's own timing calls into marks and hands the profiler on to child processes, and must
// otherwise go unnoticed. It has to parse on Node 8.
'use strict';

const childProcess = require('child_process');
const fs = require('fs');
const path = require('path');
const vm = require('vm');

/** @typedef {(this: unknown, ...parameters: any[]) => any} Method */

/** @type {{recorder: number, options: {turbo: unknown}}} */
const settings = JSON.parse(fs.readFileSync(path.join(__dirname, 'settings.json'), 'utf8'));

// Our flags come first and end with this file. A worker cannot be given V8's flags, so they must go.
const preloadAt = process.execArgv.findIndex((flag) => path.basename(flag) === path.basename(__filename));
const ourFlags = process.execArgv.splice(0, preloadAt + 1);

const threads = parseInt(process.versions.node, 10) >= 12 ? require('worker_threads') : undefined;
const isWorker = threads && !threads.isMainThread;

let messages = 0;

/**
 * V8 logs the name of each script that it compiles. The counter defeats its compilation cache.
 * @param {string} filename
 */
function log(filename) {
  vm.runInThisContext(`//v8prof ${++messages}`, { filename });
}

/**
 * Replaces a method with a proxy, which keeps its name, length and properties.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Method, self: unknown, parameters: any[]) => unknown} apply
 */
function intercept(owner, name, apply) {
  let holder = owner;
  while (holder && !Object.getOwnPropertyDescriptor(holder, name)) holder = Object.getPrototypeOf(holder);
  if (!holder || typeof holder[name] !== 'function') return;
  const value = new Proxy(holder[name], { apply });
  // Node 16 has some of these read-only on the prototype; the object itself can still shadow them.
  if (!Reflect.defineProperty(holder, name, { value })) Reflect.defineProperty(owner, name, { value, configurable: true, writable: true });
}

function markTimingCalls() {
  const labelOf = (/** @type {unknown[]} */ parameters) => (parameters[0] === undefined ? 'default' : String(parameters[0]));
  const open = new Set();
  intercept(require('perf_hooks').performance, 'mark', (original, self, parameters) => {
    const entry = Reflect.apply(original, self, parameters);
    log(`mark:${entry ? entry.name : labelOf(parameters)}`);
    return entry;
  });
  // Ours goes first: the importer drops a timer event that repeats it.
  intercept(console, 'timeStamp', (original, self, parameters) => {
    log(`mark:${labelOf(parameters)}`);
    return Reflect.apply(original, self, parameters);
  });
  intercept(console, 'time', (original, self, parameters) => {
    const label = labelOf(parameters);
    if (!open.has(label)) log(`mark-start:${label}`);
    open.add(label);
    return Reflect.apply(original, self, parameters);
  });
  intercept(console, 'timeEnd', (original, self, parameters) => {
    const label = labelOf(parameters);
    if (open.delete(label)) log(`mark-end:${label}`);
    return Reflect.apply(original, self, parameters);
  });
}

/** A `node` found through PATH gets our flags from the shim; this Node, started by its path, gets them here. */
function profileChildProcesses() {
  // A child may be started after the recording has ended and removed this file.
  const isProfiled = (/** @type {unknown} */ file) => file === process.execPath && fs.existsSync(__filename);
  intercept(childProcess.ChildProcess.prototype, 'spawn', (original, self, parameters) => {
    const options = parameters[0];
    if (options && isProfiled(options.file) && Array.isArray(options.args)) {
      const given = options.args;
      options.args = [given[0], ...ourFlags, ...given.slice(1)];
      const result = Reflect.apply(original, self, parameters);
      /** @type {{spawnargs: string[]}} */ (self).spawnargs = given;
      return result;
    }
    return Reflect.apply(original, self, parameters);
  });
  for (const name of ['spawnSync', 'execFileSync']) {
    intercept(childProcess, name, (original, self, [file, ...rest]) => {
      if (isProfiled(file) && Array.isArray(rest[0]) && rest[0][0] !== ourFlags[0]) rest[0] = [...ourFlags, ...rest[0]];
      return Reflect.apply(original, self, [file, ...rest]);
    });
  }
}

/** V8's flags hold for the whole process, but a worker with its own `execArgv` would lose this file. */
function preloadInWorkers() {
  if (!threads) return;
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], newTarget) {
      const hasOwnFlags = options && Array.isArray(options.execArgv);
      const execArgv = hasOwnFlags && ['--require', __filename, ...options.execArgv];
      return Reflect.construct(Worker, [file, hasOwnFlags ? Object.assign({}, options, { execArgv }) : options], newTarget);
    },
  });
}

/** @param {string} byte */
function percentEncoded(byte) {
  return `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

const EVAL_FLAG = /^(-e|-p|-pe|--eval|--print)(=|$)/;

/**
 * Node's flags without program text, which a log imported with `--no-source` must not pass on.
 * @param {string[]} flags
 */
function withoutProgramText(flags) {
  const takesText = (/** @type {string} */ flag) => EVAL_FLAG.test(flag) && !flag.includes('=');
  return flags.map((flag, index) => {
    // Text cannot start with a dash; `-p` may be followed by another flag.
    if (index > 0 && takesText(flags[index - 1]) && !flag.startsWith('-')) return '...';
    return flag.replace(/^(--eval=|--print=|(?:--[\w-]+=)?data:)[^]*/, '$1...');
  });
}

function describeRun() {
  const isChild = process.ppid !== settings.recorder;
  const script = process.argv[1] && !process.execArgv.some((flag) => EVAL_FLAG.test(flag));
  const name = [script ? path.basename(process.argv[1]) : 'node'];
  if (isWorker) name.push(`worker ${threads.threadId}`);
  if (isChild) name.push(`process ${process.pid}`);
  const quoted = (/** @type {string} */ word) => (/^[\w./:=@,+-]+$/.test(word) ? word : JSON.stringify(word));
  const command = ['node', ...withoutProgramText(process.execArgv), ...process.argv.slice(1)].map(quoted).join(' ');
  const description = { name: name.join(', '), command: command.slice(0, 800), started_at: new Date().toISOString() };
  // Node 8 and 10 do not escape a script's name, so it is kept to harmless characters.
  const bytes = Buffer.from(JSON.stringify(description)).toString('latin1');
  log(`v8prof-run:${bytes.replace(/[^\w ./:{}-]/g, percentEncoded)}`);
}

/** A worker learns its script only after the preload, just before Node looks `runMain` up. */
function describeRunWithItsScript() {
  const Module = require('module');
  const plain = Object.getOwnPropertyDescriptor(Module, 'runMain');
  if (!plain) return;
  const restore = (/** @type {unknown} */ value) => Object.defineProperty(Module, 'runMain', Object.assign(plain, { value }));
  // Unlike a proxy, a getter leaves no frame of ours under the program's.
  const get = () => {
    restore(plain.value);
    describeRun();
    return plain.value;
  };
  Object.defineProperty(Module, 'runMain', { get, set: restore });
}

// On the command line, this flag would make V8 print a remark on the program's stdout.
if (settings.options.turbo) require('v8').setFlagsFromString('--trace-turbo');
markTimingCalls();
preloadInWorkers();
describeRun();
if (isWorker) describeRunWithItsScript();
profileChildProcesses();
