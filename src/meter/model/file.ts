import { open, readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { KeygaitError } from '../../errors.js';
import { packageFile } from '../../package-file.js';
import { type Layer, type Model, TABLE_NAMES, TABLES } from './model.js';
import { findParameterFault } from './parameters.js';
import { countWords, makeEmptyTable, type Table } from './table.js';

export const SHIPPED_MODEL: string = packageFile('models/meter.bin');

const MAGIC = 'KGMETER\n';
const VERSION = 2;
/** Format 1 is the same, less the `vocabulary` table. */
const OLDEST_VERSION = 1;
// Offsets in bytes. The checksum covers everything after itself.
const VERSION_AT = 8;
const CHECKSUM_AT = 12;
const HEADER_LENGTH_AT = 16;
const HEADER_AT = 20;

export function encodeModel(model: Model): Buffer {
  const json = JSON.stringify(model, (key, value: unknown) =>
    key === 'words' && ArrayBuffer.isView(value) ? undefined : value,
  );
  // Spaces bring the tables to a multiple of four bytes, so that they can be used in place.
  const header = Buffer.from(json + ' '.repeat(-Buffer.byteLength(json) & 3));
  const tables = model.flatMap((layer) => TABLE_NAMES.map((name) => layer.tables[name].words));
  const bytes = Buffer.concat([
    Buffer.alloc(HEADER_AT),
    header,
    ...tables.map((words) => new Uint8Array(words.buffer, words.byteOffset, words.byteLength)),
  ]);
  bytes.write(MAGIC);
  bytes.writeUInt32LE(VERSION, VERSION_AT);
  bytes.writeUInt32LE(header.length, HEADER_LENGTH_AT);
  bytes.writeUInt32LE(crc32(bytes.subarray(HEADER_LENGTH_AT)), CHECKSUM_AT);
  return bytes;
}

function ensure(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

function checkLayer({ parameters, share, blocklist, scales, tables }: Layer): void {
  const isShaped = (table: Table, { bits, levels }: { bits: number; levels: number }): boolean =>
    table.bits === bits &&
    table.levels === levels &&
    [table.buckets, table.slots].every((size) => Number.isInteger(size) && size > 0);
  const sound =
    !findParameterFault(parameters) &&
    share > 0 &&
    share <= 1 &&
    blocklist.every((entry) => typeof entry === 'string') &&
    [scales.adaptive, scales.hierarchical].every(({ centre, spread }) => Number.isFinite(centre) && spread > 0) &&
    TABLE_NAMES.every((name) => isShaped(tables[name], TABLES[name]));
  ensure(sound, 'its header is malformed');
}

function decodeModel(bytes: Buffer): Model {
  ensure(bytes.length > HEADER_AT && bytes.toString('latin1', 0, MAGIC.length) === MAGIC, 'it is not a meter model');
  const version = bytes.readUInt32LE(VERSION_AT);
  const isReadable = version >= OLDEST_VERSION && version <= VERSION;
  ensure(isReadable, `it has format ${version}, and this keygait reads formats ${OLDEST_VERSION} to ${VERSION}`);
  ensure(crc32(bytes.subarray(HEADER_LENGTH_AT)) === bytes.readUInt32LE(CHECKSUM_AT), 'it is cut short or altered');

  let offset = HEADER_AT + bytes.readUInt32LE(HEADER_LENGTH_AT);
  const model: Model = JSON.parse(bytes.toString('utf8', HEADER_AT, offset));
  for (const layer of model) {
    if (version === 1) Object.assign(layer.tables, { vocabulary: makeEmptyTable(TABLES.vocabulary) });
    checkLayer(layer);
    for (const name of TABLE_NAMES.filter((each) => version > 1 || each !== 'vocabulary')) {
      const words = new Int32Array(bytes.buffer, bytes.byteOffset + offset, countWords(layer.tables[name]));
      Object.assign(layer.tables[name], { words });
      offset += words.byteLength;
    }
  }
  ensure(model.length > 0 && offset === bytes.length, 'its tables do not match its header');
  return model;
}

/** Whether a file begins as a model does, sound or not. */
export async function isModelFile(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(MAGIC.length)).finally(() => file.close());
  return buffer.toString('latin1') === MAGIC;
}

/** By path. A file that has changed since is read again. */
const loaded = new Map<string, { stamp: string; model: Promise<Model> }>();

export async function loadModel(file: string = SHIPPED_MODEL): Promise<Model> {
  const path = resolve(file);
  try {
    const stats = await stat(path);
    ensure(stats.isFile(), 'it is not a file');
    const stamp = `${stats.ino}/${stats.size}/${stats.ctimeMs}`;
    if (loaded.get(path)?.stamp !== stamp) loaded.set(path, { stamp, model: readFile(path).then(decodeModel) });
    return await loaded.get(path)!.model;
  } catch (cause) {
    loaded.delete(path);
    const missing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const own = path !== SHIPPED_MODEL;
    if (missing && own) {
      const message = `There is no meter model at ${path}. Give the path of a file that "keygait train" wrote.`;
      throw new KeygaitError('invalid_option', message, { cause });
    }
    const fix = own ? 'Make it again with "keygait train".' : 'Install keygait again.';
    const message = `The meter model ${path} cannot be used: ${(cause as Error).message}. ${fix}`;
    throw new KeygaitError('damaged_model', message, { cause });
  }
}
