// Runs the `sidetrail` binary on CSV files in a temporary directory.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { csvFormat, csvParse } from 'd3-dsv';
import { runCommand } from '../../scripts/commands.js';
import { buildTestBinary } from '../support/cargo.js';

let binaryPath;

/** Writes each table as NAME.csv, runs the command, and returns the text of its `outputName`. */
export function runSidetrailForFile(args, tables, outputName) {
  const cwd = mkdtempSync(join(tmpdir(), 'sidetrail-'));
  try {
    for (const [name, rows] of Object.entries(tables))
      writeFileSync(join(cwd, `${name}.csv`), csvFormat(rows));
    binaryPath ??= buildTestBinary('sidetrail', 'commands');
    runCommand(binaryPath, args.split(' '), {
      cwd,
      stdio: ['ignore', 'ignore', 2],
    });
    return readFileSync(join(cwd, outputName), 'utf8');
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Runs the command, and returns the rows of its out.csv. */
export const runSidetrail = (args, tables) =>
  csvParse(runSidetrailForFile(args, tables, 'out.csv'));

export const createItemRows = (items) =>
  items.map(({ id, topics, embedding }) => ({
    item: id,
    topics: topics?.join('|'),
    embedding: embedding?.join('|'),
  }));

export const createEventRows = (eventsByUser) =>
  eventsByUser.flatMap((events, user) =>
    events.map(({ id, time, page, source, dwellSeconds, completion }) => ({
      user,
      item: id,
      time,
      page,
      source,
      dwell_seconds: dwellSeconds,
      completion,
    })),
  );
