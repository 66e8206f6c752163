// What macOS asks of a program before it starts it, for the binary and the addon inside it.
// The layouts are those of <mach-o/loader.h> and <kern/cs_blobs.h>.
//
//   JITSCOPE   the binary
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const [LOAD_DYLIB, CODE_SIGNATURE, BUILD_VERSION] = [0xc, 0x1d, 0x32];
const [PROGRAM, LIBRARY] = [2, 6];
const ARM64 = 0x100000c;
const MACOS_11 = 11 << 16;

const binary = readFileSync(process.env.JITSCOPE ?? '');

/** @type {(type: number) => Buffer} The file of this type that is for the binary's own CPU. */
function fileOf(type) {
  const header = Buffer.concat([Buffer.from('cffaedfe', 'hex'), binary.subarray(4, 12), Buffer.of(type, 0, 0, 0)]);
  assert.ok(binary.includes(header), 'there is no such Mach-O file');
  return binary.subarray(binary.indexOf(header));
}

/** @type {(file: Buffer, kind: number) => Buffer[]} */
function loadCommands(file, kind) {
  const found = [];
  for (let left = file.readUInt32LE(16), at = 32; left > 0; left--, at += file.readUInt32LE(at + 4)) {
    if (file.readUInt32LE(at) === kind) found.push(file.subarray(at, at + file.readUInt32LE(at + 4)));
  }
  return found;
}

for (const [name, type] of Object.entries({ binary: PROGRAM, addon: LIBRARY })) {
  test(`the ${name} needs only the libraries of macOS 11`, () => {
    const file = fileOf(type);
    assert.equal(loadCommands(file, BUILD_VERSION)[0].readUInt32LE(12), MACOS_11);
    const paths = loadCommands(file, LOAD_DYLIB).map((command) => command.toString('utf8', command.readUInt32LE(8)).split('\0')[0]);
    assert.deepEqual(paths.filter((path) => !/^\/usr\/lib\/lib(iconv|charset)\./.test(path)), ['/usr/lib/libSystem.B.dylib']);
  });

  test(`each page of the ${name} fits its signature`, { skip: binary.readUInt32LE(4) !== ARM64 && 'only arm64 needs one' }, () => {
    const file = fileOf(type);
    const signed = file.subarray(0, loadCommands(file, CODE_SIGNATURE)[0].readUInt32LE(8));
    const directory = file.subarray(signed.length + file.readUInt32BE(signed.length + 16));
    const [hashes, hashBytes, pageBytes] = [directory.readUInt32BE(16), directory[36], 1 << directory[39]];
    assert.equal(directory.readUInt32BE(32), signed.length);
    for (let page = 0; page * pageBytes < signed.length; page++) {
      const hash = createHash('sha256').update(signed.subarray(page * pageBytes, (page + 1) * pageBytes)).digest();
      assert.deepEqual(directory.subarray(hashes + page * hashBytes).subarray(0, hashBytes), hash, `page ${page}`);
    }
  });
}
