// Most of its CPU time is in libuv's pool and in another program. The argument multiplies the first.
const { execFileSync } = require('node:child_process');
const { promisify } = require('node:util');

const pbkdf2 = promisify(require('node:crypto').pbkdf2);
const gzip = promisify(require('node:zlib').gzip);

async function repeat(millis, job) {
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < millis * 1000; ) await job();
}
async function main(factor) {
  const text = Array.from({ length: 1e5 }, (_, n) => (n * n) % 9973).join();
  await repeat(200 * factor, () => pbkdf2('word', 'salt', 1e5, 32, 'sha256')); // pbkdf2
  await repeat(150, () => gzip(text, { level: 9, chunkSize: 1 << 20 })); // zlib
  execFileSync('awk', ['BEGIN { for (i = 0; i < 5e6; i++) sum += i % 7 }']);
}
main(Number(process.argv[2] ?? 1));
