import { type Costs, estimateGuesses, estimateWithout, type FusedModule, fuseAsPaper, normalise } from './fusion.js';
import { type Kind, type Model, priceShare } from './model/model.js';
import { createBlocklist } from './modules/blocklist.js';
import { fallsToBruteForce } from './modules/brute-force.js';
import { priceAdaptive, priceHierarchical } from './modules/chains.js';
import { priceByRank } from './modules/rank.js';
import { splitPassword } from './modules/split.js';
import { MAX_GUESSES_LOG10, type Policy } from './options.js';
import type { KnownWords } from './patterns/known-words.js';
import { Lattice } from './patterns/lattice.js';
import type { Stripped } from './patterns/padding.js';
import { findRecipes, type Recipe } from './patterns/recipes.js';
import { stripLongRepeats } from './patterns/repeats.js';
import { explainSplit, type ReasonCode } from './reasons.js';
import { foldExceptCase, priceCapitals } from './text.js';
import { addModules, type Modules, round } from './verdict.js';

/** A password's strength, before the policy is applied. */
export interface Assessment {
  readonly guessesLog10: number;
  readonly modules: Modules;
  /** The score of the paper's fusion. Only the `paper` preset has one. */
  readonly paperScore?: number;
  /** What makes it weak, the chief reason first. */
  explain(): ReasonCode[];
}

interface ModulesAssessment extends Assessment {
  /** The cost of its pieces and capitals, which suits a short part of a password better than the chains do. */
  readonly piecesCost: number;
}

/** What to leave out of the default meter, to measure what it adds. */
export interface Ablation {
  readonly module?: FusedModule | 'recipes';
  readonly kinds?: readonly Kind[];
}

/** Assesses a password in NFC, for a guesser who knows some words already. */
export type Assess = (password: string, knownWords: readonly KnownWords[]) => Assessment;

/** How many characters of a long password are tried first. */
const FIRST_READING = 32;
// A password that is this weak already, by its estimate or by the adaptive chain, is spared the slower searches.
// Without that, a typical check takes 14% longer.
const MIN_RECIPE_ESTIMATE = 9;
const MIN_THOROUGH_CHAIN_COST = 12;
/** Of a recipe's parts, only these faults are told. That a part is a common word goes without saying. */
const REASONS_OF_PARTS: readonly ReasonCode[] = ['personal_details', 'site_word'];

/** Runs the chains and the ranked list. A guesser with several layers shares the guesses among them. */
function priceWhole(model: Model, folded: string, capitals: number): Costs {
  let adaptive = Infinity;
  let hierarchical = Infinity;
  let rank = Infinity;
  for (const layer of model) {
    const shareCost = priceShare(layer.share);
    adaptive = Math.min(adaptive, priceAdaptive(layer, folded) + shareCost);
    hierarchical = Math.min(hierarchical, priceHierarchical(layer, folded) + shareCost);
    rank = Math.min(rank, priceByRank(layer, folded) + shareCost);
  }
  return { adaptive, hierarchical, rank, capitals };
}

export function createAssess(model: Model, fusion: Policy['fusion'], { module, kinds }: Ablation): Assess {
  const { parameters, scales } = model[0];
  const lattice = new Lattice(kinds);
  const isBlocked = createBlocklist(model);

  function scorePaperModules(password: string, folded: string, { adaptive, hierarchical, capitals }: Costs): Modules {
    return {
      blocklist: isBlocked(folded) ? 0 : 10,
      bruteForce: fallsToBruteForce(password, parameters) ? 0 : 10,
      adaptive: round(normalise(adaptive + capitals, scales.adaptive, parameters.steepness)),
      hierarchical: round(normalise(hierarchical + capitals, scales.hierarchical, parameters.steepness)),
    };
  }

  function assessAsPaper(password: string): Assessment {
    const withCase = foldExceptCase(password);
    const folded = withCase.toLowerCase();
    const costs = priceWhole(model, folded, priceCapitals(withCase, folded));
    const modules = scorePaperModules(password, folded, costs);
    const [blocked, short] = [modules.blocklist === 0, modules.bruteForce === 0];
    const chains = (costs.adaptive + costs.hierarchical) / 2 + costs.capitals;
    // The paper gives no guess count. An entry of the blocklist has some hundreds of neighbours one edit away.
    const blocklistGuesses = Math.log10(parameters.blocklistSize + 1) + 3;
    return {
      guessesLog10: blocked ? Math.min(chains, blocklistGuesses) : chains,
      modules,
      paperScore: fuseAsPaper(model[0], blocked || short, modules.adaptive, modules.hierarchical),
      explain: () => (blocked ? ['common_password'] : short ? ['brute_force'] : []),
    };
  }

  /** Fuses the chains, the ranked list and the split. */
  function assessByModules(password: string, knownWords: readonly KnownWords[]): ModulesAssessment {
    const withCase = foldExceptCase(password);
    const folded = withCase.toLowerCase();
    const capitals = priceCapitals(withCase, folded);

    function assessText(text: Stripped): ModulesAssessment {
      const costs = priceWhole(model, text.text, capitals);
      const rank = module === 'rank' ? Infinity : costs.rank;
      const isThorough = costs.adaptive >= MIN_THOROUGH_CHAIN_COST;
      const split = splitPassword(text, { model, knownWords, lattice, rank, isThorough });
      const modules = addModules(scorePaperModules(password, folded, costs), costs.rank, split);
      return {
        guessesLog10:
          module && module !== 'recipes' ? estimateWithout(module, costs, split) : estimateGuesses(costs, split),
        modules,
        piecesCost: split.cost + capitals,
        explain: () => explainSplit(split, costs.rank < Infinity || modules.blocklist === 0),
      };
    }

    const whole = stripLongRepeats(folded);
    // A long password whose beginning reaches the top of the scale need not be read on, unless it is known whole.
    // Without this, 256 random characters take six times as long.
    const mayStop =
      whole.text.length > 1.5 * FIRST_READING &&
      model.every((layer) => priceByRank(layer, whole.text) === Infinity) &&
      knownWords.every(({ costs }) => [...costs.keys()].every((word) => word.length <= FIRST_READING));
    for (let end = FIRST_READING; mayStop && end < whole.text.length; end *= 2) {
      const early = assessText({ text: whole.text.slice(0, end), cost: 0 });
      if (early.guessesLog10 >= MAX_GUESSES_LOG10) return early;
    }
    return assessText(whole);
  }

  /** Assesses each part of a recipe as a password of its own. */
  function assessRecipe(recipe: Recipe, whole: Assessment, knownWords: readonly KnownWords[]): Assessment {
    let guessesLog10 = recipe.cost;
    const parts: Assessment[] = [];
    for (const { text, weight, prepaid = 0 } of recipe.parts) {
      if (text === '') continue;
      const part = assessByModules(text, knownWords);
      guessesLog10 += weight * Math.max(0, Math.min(part.guessesLog10, part.piecesCost) - prepaid);
      parts.push(part);
    }
    const explain = (): ReasonCode[] => {
      const ofParts = parts.flatMap((part) => part.explain()).filter((code) => REASONS_OF_PARTS.includes(code));
      return [...new Set([...ofParts, recipe.reason])];
    };
    return { guessesLog10, modules: whole.modules, explain };
  }

  function assessInFull(password: string, knownWords: readonly KnownWords[]): Assessment {
    const whole = assessByModules(password, knownWords);
    if (whole.guessesLog10 < MIN_RECIPE_ESTIMATE) return whole;
    let weakest: Assessment = whole;
    for (const recipe of module === 'recipes' ? [] : findRecipes(foldExceptCase(password))) {
      const assessment = assessRecipe(recipe, whole, knownWords);
      if (assessment.guessesLog10 < weakest.guessesLog10) weakest = assessment;
    }
    return weakest;
  }

  return fusion === 'paper' ? assessAsPaper : assessInFull;
}
