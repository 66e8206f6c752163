// Runs Perfetto's web worker outside a browser: RPC bytes from standard input, replies to standard
// output. The argument is the path of engine_bundle.js.
// @ts-check
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

const bundle = process.argv[2];

/** The worker fetches its WebAssembly with this. */
class FileRequest {
  file = '';
  response = new ArrayBuffer(0);

  /** @type {(method: string, url: string) => void} */
  open(_method, url) {
    this.file = path.join(path.dirname(bundle), path.basename(url));
  }

  /** @type {() => void} */
  send() {
    this.response = new Uint8Array(fs.readFileSync(this.file)).buffer;
  }
}

/** @type {Record<string, any>} */
const scope = {
  console: { log() {}, warn() {}, error: console.error },
  location: { href: 'http://localhost/' },
  WorkerGlobalScope: class {},
  XMLHttpRequest: FileRequest,
  importScripts() {},
  ...{ performance, setTimeout, clearTimeout, TextDecoder, TextEncoder, Uint8Array, crypto },
};
scope.self = scope;
vm.runInNewContext(fs.readFileSync(bundle, 'utf8'), scope);

/** @type {Buffer[]} */
const replies = [];
/** @type {Record<string, any>} */
const port = { postMessage: (/** @type {Uint8Array} */ bytes) => replies.push(Buffer.from(bytes)) };
scope.onmessage({ data: port });
setTimeout(() => {
  port.onmessage({ data: new Uint8Array(fs.readFileSync(0)) });
  process.stdout.write(Buffer.concat(replies));
});
