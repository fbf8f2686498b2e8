// Prints the tables of docs/performance.md, which also describes the arguments.
import { parseArgs } from 'node:util';
import { exitWithError } from '../scripts/commands.js';
import { DEFAULT_MODEL } from '../tests/reference/model.js';
import { BASELINE_CASES, PEER_CASES } from './cases.js';
import { openHost, runInWorker } from './hosts.js';
import { measureSlowDevice } from './slow-device.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { in: { type: 'string', default: 'node' }, only: { type: 'string', default: '' } },
});

const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
const formatMicroseconds = (timeUs) =>
  timeUs < 100 ? timeUs.toFixed(1) : Math.round(timeUs).toLocaleString('en');
const formatSpeedup = (ratio) => (ratio ? `${+ratio.toFixed(ratio < 100 ? 1 : 0)}×` : '');
const filterCases = (cases) => cases.filter(({ name }) => name.includes(flags.only));

function printHeader(cells) {
  console.log();
  printRow(cells);
  printRow(cells.map((_, columnIndex) => (columnIndex ? '--:' : '---')));
}

async function printBaselineComparison(group) {
  const hostNames = flags.in.split(',');
  const cases = filterCases(BASELINE_CASES[group]);
  const [timesByHost, hostTitles] = [[], []];
  for (const name of hostNames) {
    const host = await openHost(name);
    const hostTimes = [];
    for (const benchmarkCase of cases)
      hostTimes.push(await host.timeCase({ ...benchmarkCase, model: DEFAULT_MODEL }));
    await host.close();
    timesByHost.push(hostTimes);
    hostTitles.push(`${name} ${host.version}`);
  }
  printHeader([group, 'Ours, µs', 'JavaScript, µs', ...hostTitles]);
  cases.forEach(({ name }, caseIndex) => {
    const speedups = timesByHost.map((hostTimes) =>
      formatSpeedup(hostTimes[caseIndex][1] / hostTimes[caseIndex][0]),
    );
    printRow([name, ...timesByHost[0][caseIndex].map(formatMicroseconds), ...speedups]);
  });
}

async function printPeerComparison() {
  printHeader(['peers', 'Ours, µs', 'Theirs, µs', 'Ratio']);
  for (const { name, exportName, ...size } of filterCases(PEER_CASES)) {
    const [sidetrailUs, peerUs] = await runInWorker('peers.js', exportName, size);
    const peerCell = peerUs ? formatMicroseconds(peerUs) : 'needs `pip install pyversity`';
    printRow([
      name,
      formatMicroseconds(sidetrailUs),
      peerCell,
      formatSpeedup(peerUs / sidetrailUs),
    ]);
  }
}

async function printTable(header, rows) {
  printHeader(header);
  (await rows).forEach(printRow);
}

const SUITES = {
  ...Object.fromEntries(
    Object.keys(BASELINE_CASES).map((group) => [group, printBaselineComparison]),
  ),
  peers: printPeerComparison,
  slow: () => printTable(['Call', 'Until done, ms', 'Longest task, ms'], measureSlowDevice()),
  memory: () => printTable(['State', 'Memory, MB'], runInWorker('memory.js', 'measureMemory')),
  peak: () =>
    printTable(
      ['Work', 'Billion products a second'],
      runInWorker('simd-peak.js', 'compareWithPeak'),
    ),
};

const suiteNames = positionals.length > 0 ? positionals : ['rerank', 'record', 'methods', 'peers'];
const unknownName = suiteNames.find((suiteName) => !(suiteName in SUITES));
if (unknownName !== undefined)
  exitWithError(`suite must be one of ${Object.keys(SUITES).join(', ')}, got "${unknownName}"`);
for (const suiteName of suiteNames) await SUITES[suiteName](suiteName);
