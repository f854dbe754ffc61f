import type { ShippedLanguage } from '../../languages/tags.js';

/**
 * One choice from each list makes a sentence of about 30 characters, with no accent or other mark that could take a
 * dead key. Nouns are all of one gender, so that any article and adjective agree with them. `_` stands for a space.
 */
const WORDS: Record<ShippedLanguage, string[]> = {
  en: [
    'the one our that',
    'old tall small brown green quiet young brave calm kind proud warm wild plain quick tired shy grey thin fair',
    'horse farmer sailor child baker goat fox pilot nurse tiger mouse duck poet crow king lion bear swan guest clerk',
    'waits rests sings stands walks plays reads works hides sits turns stops dines swims paints dances',
    'near by behind past',
    'a',
    'lake barn tower bridge garden market river field castle forest wall gate farm hotel road cabin',
  ],
  de: [
    'der',
    'alte junge kleine kluge stolze wilde stille flinke graue braune scheue brave nette frohe treue zahme mutige weise gute freche',
    'Fuchs Hund Hase Igel Rabe Wolf Tiger Esel Kater Dachs Biber Koch Maler Bauer Gast Pilot Hirte Vogel Hahn Elch Frosch Schwan',
    'wartet ruht singt steht spielt liest sitzt tanzt malt lacht wohnt liegt isst trinkt rastet pfeift lebt ruft',
    'am beim vor_dem',
    'See Turm Tor Bach Wald Fluss Hafen Markt Zaun Teich Hof Park Haus Stall Feld Zelt Schloss Brunnen',
  ],
  fr: [
    'le un ce',
    'chat chien loup renard lapin lion tigre canard cheval marin roi pilote coq cerf singe castor berger cygne',
    'gris brun roux calme sage fier timide joyeux gentil agile malin poli discret curieux rapide ravi',
    'dort chante danse joue lit attend marche mange rit saute reste passe court peint',
    'devant_le loin_du face_au',
    'lac pont mur parc port moulin jardin puits bois phare champ quai canal sapin',
  ],
  es: [
    'el un ese',
    'gato perro lobo zorro oso pato tigre conejo caballo rey piloto gallo ciervo mono pastor cisne poeta pintor',
    'gris viejo joven alto sabio feliz alegre amable noble listo fuerte serio manso audaz veloz fiel',
    'duerme canta baila juega lee espera camina come salta pinta vive corre cena silba',
    'junto_al tras_el cerca_del',
    'lago puente muro parque puerto molino pozo bosque faro campo hotel pino mercado prado',
  ],
};

export const phraseWords = (language: ShippedLanguage): string[][] =>
  WORDS[language].map((list) => list.split(' ').map((choice) => choice.replace('_', ' ')));
