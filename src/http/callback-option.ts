import * as z from 'zod';

export const isFunction = (value: unknown): boolean => typeof value === 'function';

/** The schema of an option that is one of the app's functions. */
export const callback = <T>(): z.ZodType<T> => z.custom<T>(isFunction, 'give a function');
