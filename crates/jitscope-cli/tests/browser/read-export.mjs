// Has a viewer's own code read an export, and prints each function's name and self ticks as JSON.
//   node read-export.mjs FORMAT FILE
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { launch, speedscopeRows } from './browser.mjs';

async function fromSpeedscope(file, ticksOf) {
  const browser = await launch();
  const rows = await speedscopeRows(browser, file).finally(() => browser.close());
  return rows.map(([, self, name]) => [name, ticksOf(self.split(' ')[0].replaceAll(',', ''))]);
}

const readers = {
  async cpuprofile(file) {
    await import('@paulirish/trace_engine/analyze-trace.mjs');
    const { CPUProfileDataModel } =
      await import('@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js');
    const model = new CPUProfileDataModel(JSON.parse(readFileSync(file)));
    return model.samples.map((_, index) => [model.nodeByIndex(index).functionName, 1]);
  },
  async pprof(file) {
    const { Profile } = await import('pprof-format');
    const {
      sample,
      location,
      function: functions,
      stringTable,
    } = Profile.decode(gunzipSync(readFileSync(file)));
    const byId = (list, id) => list.find((item) => item.id === id);
    const nameAt = (id) => stringTable.strings[byId(functions, byId(location, id).line[0].functionId).name];
    return sample.map(({ locationId, value }) => [nameAt(locationId[0]), Number(value[0])]);
  },
  async firefox(file) {
    const cli = fileURLToPath(new URL('../../../../node_modules/.bin/profiler-cli', import.meta.url));
    const options = { env: { ...process.env, PROFILER_CLI_SESSION_DIR: path.resolve('session') } };
    // On a busy machine `load` gives up waiting for its daemon, which starts all the same.
    spawnSync(cli, ['load', file], options);
    try {
      for (let tries = 0; tries < 100 && spawnSync(cli, ['status'], options).status !== 0; tries++)
        await setTimeout(200);
      const { functions } = JSON.parse(
        execFileSync(cli, ['thread', 'functions', '--json', '--limit', '10000'], options),
      );
      return functions.map((row) => [row.name, row.selfSamples]);
    } finally {
      spawnSync(cli, ['stop', '--all'], options);
    }
  },
  // A tick is a millisecond.
  speedscope: (file) =>
    fromSpeedscope(file, (time) => Math.round(parseFloat(time) * (/\ds$/.test(time) ? 1000 : 1))),
  folded: (file) => fromSpeedscope(file, Number),
};

console.log(JSON.stringify(await readers[process.argv[2]](process.argv[3])));
