// The npm packages, as each package manager installs them from the packed tarballs.
//
//   DIST       what scripts/release has made
//   MANAGERS   a node_modules with the packages in managers.txt
//   NODES      the folders of the Nodes that the launcher is to run under, as in PATH
//
// It also takes the variables of checks.test.mjs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter } from 'node:path';
import { test } from 'node:test';
import { KILLED_BY_CTRL_C, Project, find, isWindows, isWine } from './project.mjs';

const { DIST = '', MANAGERS = '', NODES = '' } = process.env;
const WHOLE = find(readdirSync(DIST), (name) => name.endsWith('.tgz'));
const LAUNCHER = 'node_modules/.bin/jitscope';

/** Windows starts a `.cmd` only by way of its shell. */
const NPM = isWindows ? ['cmd', '/c', 'npm'] : ['npm'];
const NPM_INSTALL = ['install', '--no-audit'];

/** Each manager, with its words for installing and for running a package's command. */
const COMMANDS = {
  npm: [NPM, NPM_INSTALL, ['exec', '--no', '--']],
  pnpm: [['node', `${MANAGERS}/pnpm/bin/pnpm.cjs`], ['install'], ['exec']],
  'Yarn 1': [['node', `${MANAGERS}/yarn/bin/yarn.js`], ['install'], ['--silent', 'run']],
  'Yarn 4': [['node', `${MANAGERS}/@yarnpkg/cli-dist/bin/yarn.js`], ['install'], ['run']],
};

/** @param {import('node:test').TestContext} t Serves the packages that are to be published. */
async function startRegistry(t) {
  const files = readdirSync(`${DIST}/registry`);
  const server = createServer(({ url = '', headers }, response) => {
    const wanted = decodeURIComponent(url.slice(1));
    for (const file of files) {
      const tarball = readFileSync(`${DIST}/registry/${file}`);
      if (wanted === file) return void response.end(tarball);
      if (!file.startsWith(wanted.replace('@', '').replace('/', '-'))) continue;
      const manifest = JSON.parse(execFileSync('tar', ['-xzOf', '-', 'package/package.json'], { input: tarball, encoding: 'utf8' }));
      if (wanted !== manifest.name) continue;
      const dist = { tarball: `http://${headers.host}/${file}`, shasum: createHash('sha1').update(tarball).digest('hex') };
      const { name, version } = manifest;
      const time = { [version]: '2020-01-01T00:00:00Z' };
      response.setHeader('content-type', 'application/json');
      return void response.end(JSON.stringify({ name, time, 'dist-tags': { latest: version }, versions: { [version]: { ...manifest, dist } } }));
    }
    response.writeHead(404).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
}

/** @type {(t: import('node:test').TestContext, install: string[], version: string) => Promise<Project>} */
async function installed(t, install, version) {
  const [project, registry] = [new Project(t), await startRegistry(t)];
  const home = project.path('home');
  // No setting of this machine's may lead to another registry or cache.
  for (const name of Object.keys(project.env)) if (/^(npm_config|pnpm|yarn|xdg)_|_proxy$/i.test(name)) delete project.env[name];
  Object.assign(project.env, { HOME: home, npm_config_registry: registry, pnpm_config_registry: registry, npm_config_update_notifier: 'false' });
  project.write('.npmrc', `registry=${registry}\n`);
  project.write('.yarnrc', `registry "${registry}"\ndisable-self-update-check true\n`);
  project.write('.yarnrc.yml', `npmRegistryServer: "${registry}"\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\nenableImmutableInstalls: false\n`);
  project.write('pnpm-workspace.yaml', 'updateNotifier: false\n');
  project.write('package.json', JSON.stringify({ private: true, devDependencies: { jitscope: version } }));
  const { status, stdout, stderr } = await project.start(install).ended;
  assert.equal(status, 0, stdout + stderr);
  return project;
}

for (const [manager, [program, install, run]] of Object.entries(COMMANDS)) {
  const skip = isWine && manager === 'pnpm' && 'Wine cannot make the links that pnpm needs';
  for (const [source, version] of Object.entries({ 'a registry': '*', 'one tarball': `file:${DIST}/${WHOLE}` })) {
    test(`${manager} installs it from ${source}, and it records`, { skip }, async (t) => {
      const project = await installed(t, [...program, ...install], version);
      project.write('exit.js', "require('./two-sites.js'); process.exit(7);");
      const { status, stderr } = await project.start([...program, ...run, 'jitscope', 'run', '--light', 'node', 'exit.js']).ended;
      assert.equal(status, 7, stderr);
      assert.match(stderr, /two-sites\.js:8/);
    });
  }
}

test('the launcher keeps Ctrl-C and the status on Windows', { skip: !isWindows }, async (t) => {
  const project = await installed(t, [...NPM, ...NPM_INSTALL], '*');
  const launcher = ['node', 'node_modules/jitscope/jitscope.js'];
  assert.equal(await project.statusAfterCtrlC([...launcher, 'run', '--light', '--', 'node', 'stoppable.js', 'handles']), 41);
  assert.equal(await project.statusAfterCtrlC([...launcher, 'run', '--light', '--', 'node', 'stoppable.js']), KILLED_BY_CTRL_C);
});

for (const node of NODES.split(delimiter).filter(Boolean)) {
  test(`the launcher keeps signals and output under ${node}`, async (t) => {
    const project = await installed(t, [...NPM, ...NPM_INSTALL], '*');
    project.env.PATH = `${node}${delimiter}${project.env.PATH}`;
    for (const [signal, isForGroup, args, expected] of /** @type {const} */ ([
      ['SIGINT', true, ['handles'], 41],
      ['SIGINT', false, ['handles'], 41],
      ['SIGINT', true, [], 'SIGINT'],
      ['SIGTERM', false, [], 'SIGTERM'],
    ])) {
      rmSync(project.path('ready'), { force: true });
      const { pid, ended } = project.start([project.path(LAUNCHER), 'run', '--light', '--', 'node', 'stoppable.js', ...args]);
      await project.until('ready');
      process.kill(isForGroup ? -pid : pid, signal);
      const result = await ended;
      assert.equal(result.status ?? result.signal, expected, `${signal} ${isForGroup}: ${result.stderr}`);
      assert.match(result.stderr, /busy/);
    }
    project.write('talks.js', "console.log('preloaded');");
    project.env.NODE_OPTIONS = '--require ./talks.js';
    assert.match((await project.start([project.path(LAUNCHER), '--version']).ended).stdout, /^preloaded\njitscope \d/);
  });
}
