// Answers the three type-profile methods on every `inspector.Session`. Node 18's own are replaced
// too, since they would describe the rewritten code.
'use strict';

const { readFileSync } = require('node:fs');
const { isAbsolute } = require('node:path');
const { pathToFileURL } = require('node:url');
const { withoutProbes } = require('./jitscope-types-text.cjs');

const { apply } = Reflect;

/** @typedef {import('./jitscope-types-scripts.cjs').Scripts} Scripts */
/** @typedef {import('./jitscope-types-scripts.cjs').Loaded} Loaded */
/** @typedef {import('node:inspector').Debugger.ScriptParsedEventDataType} Parsed */
/** @typedef {{offset: number, types: {name: string}[]}} Entry */

/**
 * What to send in place of a message, and what to make of its answer.
 * @typedef {{method?: string, params?: object, answer: (result: any) => object}} Detour
 */

/**
 * @param {Scripts} scripts
 * @param {import('./jitscope-types.cjs').TypeSettings} settings
 */
function serveTypeProfile(scripts, { folder }) {
  const { Session } = require('node:inspector');
  const { post } = Session.prototype;
  /** @type {Map<string, Loaded>} Those compiled by `Runtime.compileScript` that have yet to run. */
  const compiled = new Map();

  /**
   * Node still gets a message, so that it checks the session and calls back as it always does.
   * @param {() => object} answer
   */
  const answerHere = (answer) => ({ method: 'Runtime.getIsolateId', answer });
  /** @param {boolean} isOn */
  const turn = (isOn) => {
    if (!scripts.wantsAll) scripts.probes.takeSeen();
    scripts.wantsAll = isOn;
    return {};
  };
  /**
   * @param {Loaded | undefined} script
   * @param {import('node:inspector').Runtime.EvaluateReturnType} answer
   */
  const completed = (script, answer) => {
    const { type, subtype, className } = answer.result;
    const name = subtype === 'null' ? subtype : (className ?? (type === 'object' ? 'Object' : type));
    if (script && !answer.exceptionDetails) scripts.probes.addName(script.firstSite, name);
    return answer;
  };

  /** @type {(method: unknown, params: any) => Detour | undefined} */
  const detourFor = (method, params) => {
    switch (method) {
      case 'Profiler.startTypeProfile':
        return answerHere(() => turn(true));
      case 'Profiler.stopTypeProfile':
        return answerHere(() => turn(false));
      case 'Profiler.takeTypeProfile':
        return answerHere(() => {
          if (!scripts.wantsAll) throw commandError('Type profile has not been started.');
          return { result: take(scripts, folder, listScripts(new Session())) };
        });
      case 'Debugger.getScriptSource':
        return { params, answer: (answer) => ({ ...answer, scriptSource: withoutProbes(answer.scriptSource) }) };
      case 'Runtime.runScript':
        return {
          params,
          answer(answer) {
            const script = compiled.get(params.scriptId);
            compiled.delete(params.scriptId);
            return completed(script, answer);
          },
        };
      case 'Runtime.compileScript':
      case 'Runtime.evaluate': {
        const isElsewhere = params?.contextId ?? params?.executionContextId ?? params?.uniqueContextId;
        const isSpecial = isElsewhere || params?.replMode || params?.throwOnSideEffect;
        if (!scripts.wantsAll || isSpecial || typeof params?.expression !== 'string') return undefined;
        const request = /** @type {const} */ ({ name: String(params.sourceURL ?? ''), goal: 'script', always: true });
        const prepared = scripts.prepare(params.expression, request);
        if (!prepared) return undefined;
        return {
          params: { ...params, expression: prepared.code },
          answer(answer) {
            if (answer.scriptId) compiled.set(answer.scriptId, prepared.script);
            return answer.result ? completed(prepared.script, answer) : answer;
          },
        };
      }
    }
  };

  Session.prototype.post = new Proxy(post, {
    apply(original, session, given) {
      const [method, params, callback] = typeof given[1] === 'function' ? [given[0], undefined, given[1]] : given;
      const detour = detourFor(method, params);
      if (!detour) return apply(original, session, given);
      /** @type {(error: unknown, result?: object) => void} */
      const onAnswer = (error, result) => {
        try {
          if (!error) result = detour.answer(result);
        } catch (failure) {
          [error, result] = [failure, undefined];
        }
        callback?.(error, result);
      };
      return apply(original, session, [detour.method ?? method, detour.params, onAnswer]);
    },
  });
}

/** @param {string} message */
function commandError(message) {
  return Object.assign(new Error(`Inspector error -32000: ${message}`), { code: 'ERR_INSPECTOR_COMMAND' });
}

/**
 * Only the debugger knows the ids of scripts.
 * @param {import('node:inspector').Session} session
 */
function listScripts(session) {
  /** @type {Map<string, Parsed[]>} */
  const byUrl = new Map();
  session.on('Debugger.scriptParsed', ({ params }) => {
    if (!byUrl.has(params.url)) byUrl.set(params.url, []);
    byUrl.get(params.url)?.unshift(params);
  });
  session.connect();
  session.post('Debugger.enable');
  session.disconnect();
  return byUrl;
}

/**
 * @param {Scripts} scripts
 * @param {string} folder
 * @param {Map<string, Parsed[]>} parsed
 */
function take(scripts, folder, parsed) {
  /** @type {Map<number, string[]>} */
  const names = new Map();
  for (const { site, name } of scripts.probes.takeSeen()) names.set(site, [...(names.get(site) ?? []), name]);
  const seenSites = [...names.keys()].sort((a, b) => b - a);
  const all = Object.values(scripts.loaded).flat();
  const result = [];
  for (const script of all.sort((a, b) => b.firstSite - a.firstSite)) {
    if (seenSites.length === 0 || seenSites[0] < script.firstSite) continue;
    const end = seenSites.findIndex((site) => site < script.firstSite);
    seenSites.splice(0, end < 0 ? seenSites.length : end);
    const entries = entriesOf(script, folder, names);
    const url = isAbsolute(script.name) ? pathToFileURL(script.name).href : script.name;
    const namesakes = parsed.get(url) ?? parsed.get(script.name) ?? parsed.get(decodeURI(url)) ?? [];
    const found = namesakes.find(({ length }) => length === script.length) ?? namesakes[0];
    if (entries.length > 0) result.unshift({ scriptId: found?.scriptId ?? '0', url: found?.url ?? url, entries });
  }
  return result;
}

/**
 * @param {Loaded} script
 * @param {string} folder
 * @param {Map<number, string[]>} names
 */
function entriesOf({ key, firstSite }, folder, names) {
  /** @type {{sites: {role: string, offset: number, name?: string}[]}[]} */
  const functions = JSON.parse(readFileSync(`${folder}/${key}.functions`, 'utf8'));
  /** @type {Entry[]} */
  const entries = [];
  let site = firstSite;
  for (const { sites } of functions) {
    /** @type {Map<unknown, {offset: number, seen: string[]}>} */
    const own = new Map();
    for (const { role, offset, name } of sites) {
      const seen = names.get(site++) ?? [];
      // V8 lists two parameters of one name at the second.
      const identity = name && !/^[[{]/.test(name) ? name : offset;
      if (role !== 'parameter' && role !== 'return') continue;
      own.set(identity, { offset, seen: [...(own.get(identity)?.seen ?? []), ...seen] });
    }
    for (const { offset, seen } of own.values()) {
      if (seen.length > 0) entries.push({ offset, types: [...new Set(seen)].map((name) => ({ name })) });
    }
  }
  return entries;
}

module.exports = { serveTypeProfile };
