import type { Device, Sample } from '../rhythm/index.js';
import { findEdit } from './edit.js';
import { deviceOf, type Stroke, sampleOf } from './strokes.js';

/** What a field holds and how it was typed, in the shape that `/verify` and `/enrol` take. */
export interface Entry {
  text: string;
  /** Absent when the field is empty, or when any of it was pasted, filled in or inserted as a whole word. */
  sample?: Sample;
  device: Device;
}

export interface Recorder {
  read(): Entry;
  /** Forgets the timings, so that they cannot be sent twice. Emptying the field does the same. */
  reset(): void;
  /** Removes every listener. */
  stop(): void;
}

/** Keys that are pressed on the way to a character, and so belong to its rhythm. */
const LEADING_KEYS = new Set(['Shift', 'CapsLock', 'Control', 'Alt', 'AltGraph', 'Dead', 'Compose']);
/** What an on-screen keyboard or an input method gives in place of a key's name. */
const UNNAMED_KEYS = new Set(['Unidentified', 'Process']);
const TYPING = new Set(['insertText', 'insertCompositionText', 'insertFromComposition']);

/** A key's place on the keyboard, which on-screen keyboards and Firefox's resistFingerprinting may not give. */
function codeOf({ code }: KeyboardEvent): string | undefined {
  return code && code !== 'Unidentified' ? code : undefined;
}

/** What pairs a press with its release. `code` is best, since it is the same at release whatever Shift did meanwhile. */
function keyIdOf(event: KeyboardEvent): string {
  return codeOf(event) ?? event.key.toLowerCase();
}

/**
 * Times the typing in a field. It only listens: no event is cancelled and the value is never changed.
 *
 * @example
 * const recorder = createRecorder(passwordInput);
 * // On submit:
 * const { text, sample, device } = recorder.read();
 * await client.login({ username, password: text, sample, device });
 */
export function createRecorder(field: HTMLInputElement | HTMLTextAreaElement): Recorder {
  let text = '';
  /** One for each code point of `text`; `null` where the character was not typed. */
  let strokes: (Stroke | null)[] = [];
  /** Keys that are down, by `keyIdOf`. */
  const held = new Map<string, Stroke>();
  /** The press that is about to give a character. */
  let pressed: Stroke | undefined;
  let last: Stroke | undefined;
  /** Set from a key press until its character arrives: a key that gives none, such as an arrow, is an interruption. */
  let awaitsCharacter = false;
  /** Where the selection began, from the browser's announcement of an edit until the edit. Fillers announce none. */
  let announcedAt: number | undefined;
  let selectedAtPress = 0;

  const codePointsBefore = (offset: number | null): number => [...field.value.slice(0, offset ?? undefined)].length;

  function interrupt(): void {
    last = undefined;
    pressed = undefined;
  }

  function reset(): void {
    text = field.value;
    strokes = Array.from(text, () => null);
    interrupt();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!event.isTrusted || !event.key) return;
    if (field.value !== text) reset();
    if (awaitsCharacter) interrupt();
    selectedAtPress = codePointsBefore(field.selectionStart);
    // macOS reports no release while Cmd is down.
    if (event.key === 'Meta') held.clear();

    const hasNoCode = !codeOf(event);
    const virtual = hasNoCode && UNNAMED_KEYS.has(event.key);
    awaitsCharacter = !virtual && !LEADING_KEYS.has(event.key);
    if (event.repeat) {
      held.delete(keyIdOf(event));
      pressed = {};
    } else {
      pressed = virtual ? { virtual } : { down: event.timeStamp, hasNoCode };
      if (!virtual) held.set(keyIdOf(event), pressed);
    }
  }

  function onKeyUp(event: KeyboardEvent): void {
    if (!event.isTrusted || !event.key) return;
    const stroke = held.get(keyIdOf(event));
    if (stroke) stroke.up = event.timeStamp;
    held.delete(keyIdOf(event));
  }

  function onBeforeInput(event: InputEvent): void {
    if (field.value !== text) reset();
    if (!event.isTrusted) return;
    // To add a letter to a word that is being composed, the browser selects the whole word and writes it again.
    announcedAt =
      event.inputType === 'insertCompositionText' ? selectedAtPress : codePointsBefore(field.selectionStart);
  }

  function strokesFor(event: InputEvent, count: number): (Stroke | null)[] {
    const stroke = pressed ?? {};
    // A dead key that does not combine with the next one comes out together with it.
    const mostFromOneKey = stroke.down === undefined ? 1 : 2;
    if (announcedAt === undefined || !TYPING.has(event.inputType) || count === 0 || count > mostFromOneKey) {
      return Array.from({ length: count }, () => null);
    }
    if (stroke.virtual) stroke.down = event.timeStamp;
    return count === 1 ? [stroke] : [{}, stroke];
  }

  function onInput(event: InputEvent): void {
    // A composition is committed by "replacing" its text with the same text.
    const composing = event.inputType === 'insertCompositionText';
    const unchanged = field.value === text && (composing || announcedAt === undefined);
    if (!unchanged) {
      const caret = codePointsBefore(field.selectionEnd);
      const { start, removed, inserted } = findEdit([...text], [...field.value], announcedAt ?? 0, caret);
      const added = strokesFor(event, inserted);
      const stroke = added.at(-1) ?? undefined;
      // An accent that turns into its letter is one character, which follows what the accent followed. Firefox takes
      // the accent away in one edit and adds the letter in the next, both for the same press.
      const replacesAccent = composing && removed === 1;
      const typing = stroke ?? (replacesAccent ? pressed : undefined);
      if (typing) typing.previous ??= replacesAccent ? strokes[start]?.previous : last;
      strokes = [...strokes.slice(0, start), ...added, ...strokes.slice(start + removed)];
      text = field.value;
      last = stroke;
      if (inserted > 0 || !replacesAccent) pressed = undefined;
    }
    awaitsCharacter = false;
    announcedAt = undefined;
  }

  function read(): Entry {
    if (field.value !== text) reset();
    const typed = strokes.filter((stroke) => stroke !== null);
    const device = deviceOf(typed);
    return { text, sample: typed.length === strokes.length ? sampleOf(typed, device) : undefined, device };
  }

  const listeners = new AbortController();
  const options = { capture: true, passive: true, signal: listeners.signal };
  const element: HTMLElement = field;
  const view = field.ownerDocument.defaultView ?? window;
  element.addEventListener('keydown', onKeyDown, options);
  element.addEventListener('beforeinput', onBeforeInput, options);
  element.addEventListener('input', (event) => onInput(event as InputEvent), options);
  element.addEventListener('blur', interrupt, options);
  // On the window, since Tab can move the focus away before the last key is up.
  view.addEventListener('keyup', onKeyUp, options);
  view.addEventListener('pointerdown', interrupt, options);
  view.addEventListener('blur', () => held.clear(), { signal: listeners.signal });
  // A page that the Back button restores would otherwise send a sample that was already used.
  view.addEventListener('pagehide', reset, options);
  reset();

  return { read, reset, stop: (): void => listeners.abort() };
}
