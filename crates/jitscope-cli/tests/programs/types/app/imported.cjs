// Some of Node's ways to load an imported CommonJS file give it a `require` that lacks these.
function importedCommonJs(value) {
  return value;
}
importedCommonJs(require.cache[__filename].exports === exports && require.extensions['.js'].length);
