import type { Request } from 'express';
import * as z from 'zod';
import { KeygaitError } from '../errors.js';
import type { Messages } from '../languages/catalogue.js';
import { createKeyCheck } from '../languages/keys.js';
import { cleanTag, languageTag, matchLanguage, SHIPPED_LANGUAGES, shippedFor } from '../languages/tags.js';
import { createWording, type Placeholders, type Wording } from '../languages/wording.js';
import { callback, isFunction } from './callback-option.js';

/** The options that `keygait()` and `passwordPolicy()` share. docs/guides/languages.md explains them. */
export interface LanguageOptions {
  /**
   * The languages on offer, the site's own first. Default: `['en', 'de', 'fr', 'es']`, or English alone for an app with
   * messages or templates of its own.
   */
  languages?: string[] | undefined;
  /** Picks a request's language. If it gives none that is on offer, Accept-Language decides. */
  pickLanguage?: ((req: Request) => string | null | undefined) | undefined;
  /** Replaces messages by key: an object in the site's own language, a function in any. For mail it is given no request. */
  messages?: Messages | ((req: Request | undefined, language: string) => Messages | undefined) | undefined;
}

export const languageOptions = {
  languages: z
    .array(languageTag, "give a list such as ['de', 'en']")
    .min(1, "give the site's own language at least")
    .optional(),
  pickLanguage: callback<LanguageOptions['pickLanguage']>().optional(),
  messages: z
    .custom<LanguageOptions['messages']>(
      (value) => isFunction(value) || z.record(z.string(), z.string()).safeParse(value).success,
      'give an object of strings, or a function',
    )
    .optional(),
};

export interface LanguageSetup extends LanguageOptions {
  /** The function whose options these are, for errors. */
  owner: string;
  templateDirectory?: string | undefined;
  /** Placeholders that every message may use. */
  common: Placeholders;
  report(error: Error): void;
}

export interface Languages {
  siteLanguage: string;
  /** The language on offer that a request asks for, if it asks for one. */
  askedBy(req: Request): string | undefined;
  /** The wording in a language, or in the site's if that one is not on offer. */
  wordingIn(language: string | null | undefined, req?: Request): Wording;
  wordingFor(req: Request): Wording;
  /** For a page that ships in English alone, whose keys begin with `prefix`. The app may have translated it. */
  wordingOfEnglishPage(req: Request, prefix: string): Wording;
}

/** Until an app with words of its own lists its languages, a translation around those words would mix two on a page. */
function defaultLanguages({ messages, templateDirectory, pickLanguage }: LanguageSetup): string[] {
  const own = (typeof messages === 'object' && cleanTag(messages['page.lang'])) || 'en';
  const hasOwnWords = typeof messages === 'function' || Object.keys(messages ?? {}).length > 0 || templateDirectory;
  return hasOwnWords && !pickLanguage ? [own] : [...new Set([own, ...SHIPPED_LANGUAGES])];
}

/** Express takes a request with no Accept-Language, or with `*`, to accept the first on offer. It has asked for none. */
function negotiateLanguage(req: Request, offered: string[]): string | undefined {
  return (req.acceptsLanguages()[0] !== '*' && req.acceptsLanguages(offered)) || undefined;
}

/** Throws `invalid_option` for a misspelt key, or a language that nothing gives messages for. */
export function createLanguages(setup: LanguageSetup): Languages {
  const { owner, messages, pickLanguage, common, report } = setup;
  const offered = setup.languages ?? defaultLanguages(setup);
  const siteLanguage = offered[0]!;
  const badOption = (name: string, fault: string, cause?: unknown): KeygaitError =>
    new KeygaitError('invalid_option', `${owner} option "${name}": ${fault}`, cause ? { cause } : {});

  const checkKeys = messages && createKeyCheck(setup.templateDirectory);
  function misspeltKeys(own: Messages): KeygaitError | undefined {
    const faults = checkKeys?.(Object.keys(own));
    return faults?.length ? badOption('messages', faults.join('; ')) : undefined;
  }

  const misspelt = typeof messages === 'object' && misspeltKeys(messages);
  if (misspelt) throw misspelt;
  const unworded = offered.find((each) => !shippedFor(each) && !(messages && each === siteLanguage));
  if (unworded && typeof messages !== 'function') {
    const fix = `Use any of ${SHIPPED_LANGUAGES.join(', ')}, or give its messages with a "messages" function`;
    throw badOption('languages', `keygait has no messages in "${unworded}". ${fix}`);
  }

  function ownMessages(language: string, req: Request | undefined): Messages {
    if (typeof messages !== 'function') return (language === siteLanguage && messages) || {};
    const own = messages(req, language) ?? {};
    const fault = misspeltKeys(own);
    if (fault) report(fault);
    return own;
  }

  /** The app's function may lean on a session, which a request that failed early does not have. */
  function pickedFor(req: Request): string | undefined {
    try {
      return matchLanguage(offered, pickLanguage?.(req));
    } catch (cause) {
      report(badOption('pickLanguage', 'it threw, so Accept-Language decided', cause));
      return undefined;
    }
  }

  function askedBy(req: Request): string | undefined {
    if (req.res && !req.res.headersSent) req.res.vary('Accept-Language');
    // A socket's upgrade has no response, and has passed none of the app's middleware. Its ticket brings the app's pick.
    return (req.res && pickedFor(req)) ?? negotiateLanguage(req, offered);
  }

  function wordingIn(wanted: string | null | undefined, req?: Request): Wording {
    const language = matchLanguage(offered, wanted) ?? siteLanguage;
    return createWording(language, ownMessages(language, req), common);
  }

  function wordingOfEnglishPage(req: Request, prefix: string): Wording {
    const asked = askedBy(req) ?? siteLanguage;
    const own = ownMessages(asked, req);
    if (Object.keys(own).some((key) => key.startsWith(prefix))) return createWording(asked, own, common);
    const english = wordingIn('en', req);
    return shippedFor(english.language) === 'en' ? english : createWording('en', {}, common);
  }

  return { siteLanguage, askedBy, wordingIn, wordingFor: (req) => wordingIn(askedBy(req), req), wordingOfEnglishPage };
}
