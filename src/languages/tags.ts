import * as z from 'zod';

/** The first is the source of the others, and stands in for any message that they lack. */
export const SHIPPED_LANGUAGES = ['en', 'de', 'fr', 'es'] as const;
export type ShippedLanguage = (typeof SHIPPED_LANGUAGES)[number];

/** A tag in its standard spelling, or nothing if it is no tag. Many databases hold `de-AT` as `de_AT`. */
export function cleanTag(value: unknown): string | undefined {
  if (typeof value !== 'string' || !/^[a-z]{2,3}([-_][\w-]{1,31})?$/i.test(value)) return undefined;
  try {
    return Intl.getCanonicalLocales(value.replaceAll('_', '-'))[0];
  } catch {
    return undefined;
  }
}

export const languageTag = z.string().transform(cleanTag).pipe(z.string("give a language tag such as 'de' or 'de-CH'"));

/** `de` of `de-AT`. */
const baseOf = (tag: string): string => tag.split('-')[0]!;

/** The shipped language whose messages serve a tag. */
export const shippedFor = (tag: string): ShippedLanguage | undefined =>
  SHIPPED_LANGUAGES.find((language) => language === baseOf(tag));

/** The offered language that is the wanted one, or else another region's form of it. */
export function matchLanguage(offered: readonly string[], wanted: unknown): string | undefined {
  const tag = cleanTag(wanted);
  return tag && (offered.find((each) => each === tag) ?? offered.find((each) => baseOf(each) === baseOf(tag)));
}
