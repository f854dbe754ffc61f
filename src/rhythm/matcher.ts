import { type EnrolOptions, enrolWith, learnWith, type Method } from './lifecycle.js';
import type { Sample, Template } from './types.js';
import { verifyWith } from './verdict.js';

/** What the protocols ask of any way to match rhythm, with templates of its own kind. */
export interface Matcher<T = unknown> {
  enrol(samples: Sample[], options: EnrolOptions): T | Promise<T>;
  learn(template: T, samples: Sample[]): T | Promise<T>;
  /** The pooled score of the tries so far. Higher is more like the owner. */
  score(template: T, samples: Sample[]): number;
}

/** keygait's matcher on any model, such as one that was fitted without the data that it is measured on. */
export function createMatcher(method: Method): Matcher<Template> {
  return {
    enrol: (samples, options) => enrolWith(method, samples, options),
    learn: (template, samples) => learnWith(method, template, samples),
    score: (template, samples) =>
      verifyWith(
        method.model,
        samples.map((sample) => ({ template, sample })),
      ).score,
  };
}
