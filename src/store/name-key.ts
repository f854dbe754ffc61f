/** Characters that are drawn as an empty space, though Unicode calls them symbols. */
const BLANKS = /[\u2800\ufffc\u{1d159}]/gu;

const tidySpaces = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** The key that format 1 stored: case, width, ligatures, spacing and invisible characters folded away. */
export function format1NameKey(username: string): string {
  const visible = username.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  return tidySpaces(visible.toLowerCase().toUpperCase().toLowerCase().normalize('NFKC'));
}

/** The form in which two names are compared. It also folds blanks, format characters and the dot of `İ`. */
export function nameKey(username: string): string {
  const folded = format1NameKey(username)
    .replace(BLANKS, ' ')
    .replace(/\p{Cf}/gu, '')
    .replace(/(?<=\p{Soft_Dotted})\u0307+/gu, '');
  return tidySpaces(folded.normalize('NFKC'));
}

/** The key of an account that the app signs in itself. No name has it, since `nameKey` leaves no tab. */
export const appKey = (id: string): string => `app\t${id}`;
