// Tells the addon which request the thread is working for, and which calls hand jobs to the thread pool.
//
// `jitscope attach` sends this text through the inspector, together with the one file that it loads.
'use strict';

const { channel } = require('node:diagnostics_channel');
const { prototype: emitter } = require('node:events');
const { binding } = require('./jitscope-captured.cjs');

const { apply, defineProperty, deleteProperty, getPrototypeOf } = Reflect;
const { on } = emitter;
/** Node gives each crypto job the first, and each compressor the second, just after it makes them. */
const JOB_CALLBACKS = ['ondone', 'onerror'];
const IS_A_JOB = /Job$|^(Zlib|Brotli|Zstd)/;
const { exec } = RegExp.prototype;
const LAST_ID = 2 ** 30;

/** @typedef {import('./jitscope-addon.cjs').Addon} Addon */

/**
 * @param {Addon} addon
 * @param {boolean} followsRequests Whether to pay for async hooks.
 * @returns {() => void} Undoes it.
 */
function watchActivity(addon, followsRequests) {
  const stops = [watchRequests(addon, followsRequests), watchJobs(addon)];
  return () => stops.forEach((stop) => stop());
}

/** @type {(addon: Addon, followsRequests: boolean) => () => void} */
function watchRequests({ beginRequest, resumeRequest, endRequest }, followsRequests) {
  const follower = followsRequests ? followWithHooks(resumeRequest) : undefined;
  let lastId = 0;
  /** @param {any} message */
  const begin = ({ request, response, socket }) => {
    const id = (lastId = (lastId % LAST_ID) + 1);
    const { method } = request;
    beginRequest(id, method, request.url, socket._handle?.fd);
    follower?.enter(id);
    // Unlike `finish`, this comes within the call of `end`.
    apply(on, response, ['prefinish', () => endRequest(id)]);
    // Frameworks call the handler once the body has come.
    if (method !== 'GET') apply(on, request, ['end', () => (follower ? follower.enter(id) : resumeRequest(id))]);
  };
  const starts = channel('http.server.request.start');
  starts.subscribe(begin);
  return () => {
    starts.unsubscribe(begin);
    follower?.stop();
  };
}

/**
 * Each promise and callback inherits the request that it was made for.
 * @param {Addon['resumeRequest']} resumeRequest
 */
function followWithHooks(resumeRequest) {
  const { createHook, executionAsyncResource } = require('node:async_hooks');
  /** A private field marks an object where the program cannot see it. */
  class Owned extends /** @type {any} */ (
    function (/** @type {object} */ resource) {
      return resource;
    }
  ) {
    #id = 0;
    /** @type {(resource: object, id: number) => void} */
    static mark(resource, id) {
      if (id !== 0 || #id in resource) (#id in resource ? resource : new Owned(resource)).#id = id;
    }
    /** @type {(resource: object) => number} */
    static idOf = (resource) => (#id in resource ? resource.#id : 0);
    /** @param {object} resource */
    constructor(resource) {
      super(resource);
    }
  }
  let current = 0;
  let depth = 0;
  /** @type {number[]} */
  const outer = [];
  /** @param {number} id */
  const change = (id) => {
    if (id !== 0 || current !== 0) resumeRequest((current = id));
  };
  const hook = createHook({
    init: (_id, _type, _trigger, resource) => Owned.mark(resource, current),
    before() {
      outer[depth++] = current;
      change(Owned.idOf(executionAsyncResource()));
    },
    after: () => change(depth > 0 ? outer[--depth] : 0),
  });
  let isEnabled = false;
  return {
    /** @param {number} id */
    enter(id) {
      if (!isEnabled) hook.enable();
      isEnabled = true;
      change(id);
    },
    stop: () => void hook.disable(),
  };
}

/**
 * A setter on the prototype of all native handles leaves no frame in a stack trace, and needs neither
 * `node:crypto` nor `node:zlib` to be loaded.
 * @type {(addon: Addon) => () => void}
 */
function watchJobs({ markJob }) {
  const { Process } = binding('process_wrap');
  const handles = /** @type {object} */ (getPrototypeOf(/** @type {object} */ (getPrototypeOf(Process.prototype))));
  for (const key of JOB_CALLBACKS) {
    defineProperty(handles, key, {
      configurable: true,
      /** @this {object} */
      set(value) {
        const property = { __proto__: null, value, writable: true, enumerable: true, configurable: true };
        defineProperty(this, key, property);
        const name = this.constructor?.name;
        if (apply(exec, IS_A_JOB, [name])) markJob(name);
      },
    });
  }
  return () => JOB_CALLBACKS.forEach((key) => deleteProperty(handles, key));
}

/** Under `node -e`, the arguments name no script. */
const mainThreadName = () => (/** @type {any} */ (process)._eval === undefined && process.argv[1]) || '[eval]';

module.exports = { mainThreadName, watchActivity };
