// Loads the addon as a launcher would, on the main thread and in each worker.
const addon = { exports: {} };
process.dlopen(addon, process.env.ADDON);
globalThis.addon = addon.exports;
if (process.env.LISTEN) addon.exports.listen(process.env.LISTEN);
