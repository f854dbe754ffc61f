import { createReadStream } from 'node:fs';
import { KeygaitError } from '../../errors.js';

/** A file's path, or `-` for standard input, and its character encoding. */
export interface Source {
  readonly file: string;
  readonly encoding?: string | undefined;
}

/** Whole lines without their ends, and the number of the first. */
export interface Batch {
  readonly lines: string[];
  readonly firstNumber: number;
}

const MAX_LINE_LENGTH = 1_000_000;

export function refuseFile({ file }: Source, fault: string): never {
  throw new KeygaitError('invalid_file', `${file === '-' ? 'standard input' : file}: ${fault}`);
}

/** Whether a line held bytes that are not text in the source's encoding. */
export function isGarbled(line: string): boolean {
  return line.includes('\ufffd');
}

export function describeGarbled({ encoding = 'utf-8' }: Source, count: number): string {
  return `${count} of the lines are not ${encoding}. If the list has another encoding, name it, as in --encoding latin1.`;
}

function createDecoder({ encoding }: Source): TextDecoder {
  try {
    return new TextDecoder(encoding);
  } catch (cause) {
    throw new KeygaitError('invalid_option', `There is no encoding "${encoding}". Try utf-8, latin1 or utf-16le.`, {
      cause,
    });
  }
}

/** Streams a source's lines in batches, which is several times as fast as one at a time. */
export async function* readLines(source: Source): AsyncGenerator<Batch> {
  const decoder = createDecoder(source);
  let unfinished = '';
  let firstNumber = 1;
  for await (const bytes of source.file === '-' ? process.stdin : createReadStream(source.file)) {
    const text = unfinished + decoder.decode(bytes, { stream: true });
    if (text.includes('\0')) {
      refuseFile(
        source,
        'it holds NUL bytes. Unpack it if it is compressed, or give --encoding utf-16le if it is UTF-16.',
      );
    }
    // A carriage return at the very end may be half of a CRLF, so it waits for the next bytes.
    const lines = text.split(/\r?\n|\r(?!$)/);
    unfinished = lines.pop()!;
    if (lines.length > 0) yield { lines, firstNumber };
    firstNumber += lines.length;
    if (unfinished.length > MAX_LINE_LENGTH) {
      refuseFile(
        source,
        `line ${firstNumber} is over ${MAX_LINE_LENGTH} characters long. Put one password on each line.`,
      );
    }
  }
  const last = (unfinished + decoder.decode()).replace(/\r$/, '');
  if (last !== '') yield { lines: [last], firstNumber };
}
