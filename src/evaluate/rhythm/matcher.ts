import { type EnrolOptions, enrolWith, learnWith, type Method } from '../../rhythm/lifecycle.js';
import type { Browser, Sample, Template } from '../../rhythm/types.js';
import { verifyWith } from '../../rhythm/verdict.js';

/** What the protocols ask of any way to match rhythm, with templates of its own kind. */
export interface Matcher<T = unknown> {
  /** The kind of browser whose thresholds its scores are for. Only keygait's own matchers have thresholds. */
  browser?: Browser;
  enrol(samples: Sample[], options: EnrolOptions): T | Promise<T>;
  learn(template: T, samples: Sample[]): T | Promise<T>;
  /** The pooled score of the tries so far. Higher is more like the owner. */
  score(template: T, samples: Sample[], text?: string): number;
}

/** keygait's matcher on any model, such as one that was fitted without the data that it is measured on. */
export function createMatcher(method: Method, browser: Browser): Matcher<Template> {
  return {
    browser,
    enrol: (samples, options) => enrolWith(method, samples, options),
    learn: (template, samples) => learnWith(method, template, samples),
    score(template, samples, text) {
      const tries = samples.map((sample) => ({ template, sample, text }));
      return verifyWith(method.model, tries, { browser }).score;
    },
  };
}
