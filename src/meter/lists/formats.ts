export const FORMATS = ['auto', 'plain', 'count-first', 'count-last'] as const;
export type Format = (typeof FORMATS)[number];
