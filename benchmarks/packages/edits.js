// Edits that each follow one of a workload's top three findings. `replace` maps the end of a file's
// path to pairs of old and new text. The fix in each comment is the one that the finding gives.

/** @type {Record<string, {diagnosis: string, replace: Record<string, [string, string][]>}>} */
module.exports = {
  // Copy it once with spread.
  acorn: {
    diagnosis: 'dictionary-too-many-properties',
    replace: { 'acorn/dist/acorn.js': [['options = getOptions(options);', 'options = { ...getOptions(options) };']] },
  },
  // Assign plain properties.
  'csv-parse': {
    diagnosis: 'property-descriptor',
    replace: {
      'csv-parse/dist/cjs/sync.cjs': [[
        'Object.defineProperty(obj, columns[i].name, {',
        'if (!(columns[i].name in obj)) obj[columns[i].name] = record[i]; else Object.defineProperty(obj, columns[i].name, {',
      ]],
    },
  },
  // Keep times as numbers.
  dayjs: {
    diagnosis: 'date',
    replace: { 'dayjs/dayjs.min.js': [['!(this.$d.toString()===l)', '!isNaN(this.$d.getTime())']] },
  },
  // Take the variables out of the object first, by the template engine's option.
  ejs: {
    diagnosis: 'dynamic-scope',
    replace: { 'workloads/ejs.js': [['<% } %>`);', "<% } %>`, { _with: false, destructuredLocals: ['title', 'orders'] });"]] },
  },
  // Do not copy: this visitor is made for each pattern, always from the same keys.
  eslint: {
    diagnosis: 'object-copy',
    replace: {
      'esrecurse/esrecurse.js': [
        ['function Visitor(', 'var merged = new WeakMap(); function Visitor('],
        [
          'Object.assign({}, estraverse.VisitorKeys, options.childVisitorKeys)',
          'merged.get(options.childVisitorKeys) || merged.set(options.childVisitorKeys, Object.assign({}, estraverse.VisitorKeys, options.childVisitorKeys)).get(options.childVisitorKeys)',
        ],
      ],
    },
  },
  // Write a literal, where there is nothing to copy.
  graphql: {
    diagnosis: 'object-copy',
    replace: {
      'graphql/execution/values.js': [[
        'coercedValues[name] = coercedValue;\n  }\n\n  return { ...coercedValues };',
        'coercedValues[name] = coercedValue; } return def.args.length === 0 ? {} : { ...coercedValues };',
      ]],
    },
  },
  // Rule most inputs out with a cheap test.
  handlebars: {
    diagnosis: 'regexp-matching',
    replace: {
      'handlebars/utils.js': [
        ['if (!possible.test(string))', 'if (!hasSpecial(string))'],
        [
          'function escapeExpression(',
          `function hasSpecial(text) {
            for (let at = 0; at < text.length; at++) {
              const code = text.charCodeAt(at);
              if (code === 34 || code === 38 || code === 39 || (code >= 60 && code <= 62) || code === 96) return true;
            }
            return false;
          }
          function escapeExpression(`,
        ],
      ],
    },
  },
  // Rule most inputs out with a cheap test.
  'js-yaml': {
    diagnosis: 'regexp-matching',
    replace: {
      'js-yaml/lib/type/timestamp.js': [['if (data === null) return false', 'if (data === null || data.charCodeAt(4) !== 45) return false']],
    },
  },
  // Make a KeyObject once.
  jsonwebtoken: {
    diagnosis: 'key-parsing',
    replace: {
      'workloads/jsonwebtoken.js': [[
        "'not a secret: this key signs benchmark data'",
        "require('node:crypto').createSecretKey(Buffer.from('not a secret: this key signs benchmark data'))",
      ]],
    },
  },
  // Test the value itself.
  lodash: {
    diagnosis: 'reflective-lookup',
    replace: {
      'lodash/lodash.js': [["return typeof Ctor == 'function' && Ctor instanceof Ctor", "return Ctor === Object || typeof Ctor == 'function' && Ctor instanceof Ctor"]],
    },
  },
  // Keep the results for values that recur. Only the latest is kept, so no round gains from another.
  luxon: {
    diagnosis: 'intl',
    replace: {
      'luxon/build/node/luxon.js': [[
        'function partsOffset(dtf, date) {',
        `let latest = {};
        function partsOffset(dtf, date) {
          if (latest.dtf !== dtf || latest.time !== +date) latest = { dtf, time: +date, parts: formatInParts(dtf, date) };
          return latest.parts;
        }
        function formatInParts(dtf, date) {`,
      ]],
    },
  },
  // Rule most inputs out with includes().
  minimatch: {
    diagnosis: 'regexp-matching',
    replace: {
      'minimatch/dist/commonjs/index.js': [['return p.split(/\\/+/);', "return p.includes('//') ? p.split(/\\/+/) : p.split('/');"]],
    },
  },
  // Build each RegExp once and keep it.
  moment: {
    diagnosis: 'regexp-compilation',
    replace: {
      'moment/moment.js': [
        ['function getParseRegexForToken(', 'var literals = new Map(); function getParseRegexForToken('],
        ['return new RegExp(unescapeFormat(token));', 'return literals.get(token) || literals.set(token, new RegExp(unescapeFormat(token))).get(token);'],
      ],
    },
  },
  // Keep compiled code between runs.
  typescript: {
    diagnosis: 'lazy-compilation',
    replace: {
      'workloads/typescript.js': [["const ts = require('typescript');", "require('node:module').enableCompileCache('compile-cache'); const ts = require('typescript');"]],
    },
  },
  // Read the variable once, into a constant.
  yaml: {
    diagnosis: 'process-env',
    replace: {
      'yaml/dist/parse/parser.js': [
        ['class Parser {', 'const logsTokens = node_process.env.LOG_TOKENS; class Parser {'],
        ['if (node_process.env.LOG_TOKENS)', 'if (logsTokens)'],
      ],
    },
  },
  // Give every object all of its properties when it is built.
  zod: {
    diagnosis: 'optional-properties',
    replace: {
      'zod/v4/core/schemas.cjs': [
        ['const runChecks = (payload, checks, ctx) => {', 'const conditions = checks.map((check) => ({ when: check._zod.def.when })); const runChecks = (payload, checks, ctx) => { let index = 0;'],
        ['if (ch._zod.def.when) {', 'if (conditions[index++].when) {'],
      ],
    },
  },
};
