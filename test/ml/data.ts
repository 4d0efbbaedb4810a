import assert from 'node:assert/strict';

/** Uniform numbers from 0 up to 1, and roughly normal ones, from a seed. */
export function randomSource(seed: number) {
  let state = seed;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

const CITIES = ['Porto', 'Lisboa', 'Braga', 'Faro', 'Évora'];
const WORDS = ['Spark', 'fire', 'a', 'the', 'faísca', 'flame', 'água', 'rain', 'sea', 'wave'];

/** Rows whose `amount`, `bought` and `tier` depend on the features, with noise. */
export function people(count: number, seed = 7) {
  const { uniform, normal } = randomSource(seed);
  return Array.from({ length: count }, (_, id) => {
    const [a, b, c] = [normal(), 100 + 20 * normal(), uniform() < 0.6 ? 0 : uniform() * 3];
    const place = Math.floor(uniform() ** 2 * CITIES.length);
    const signal = 1.5 * a - 0.05 * (b - 100) + c + (place % 2);
    const bought = Number(signal + normal() > 1);
    const word = () => WORDS[Math.floor(uniform() * 7) + 3 * bought];
    return {
      id,
      a,
      b,
      c,
      gappy: uniform() < 0.2 ? null : Math.floor(uniform() * 9),
      weight: 0.5 + uniform() * 2,
      city: CITIES[place],
      text: Array.from({ length: 1 + Math.floor(uniform() * 6) }, word).join(' '),
      amount: 10 + signal + 0.5 * normal(),
      bought,
      tier: Math.max(0, Math.min(2, Math.floor((signal + normal()) / 2 + 1))),
    };
  });
}

export const PEOPLE =
  'id int, a double, b double, c double, gappy int, weight double, city string, text string, amount double, bought int, tier int';

/** Ratings that two hidden tastes explain. */
export function ratings(users: number, items: number, seed = 3) {
  const { uniform, normal } = randomSource(seed);
  const [tastes, traits] = [users, items].map((length) => Array.from({ length }, () => [normal(), normal()]));
  return tastes
    .flatMap(([p, q], user) =>
      traits.map(([r, s], item) => ({ user, item: 1000 * item, rating: 3 + p * r + q * s + 0.3 * normal() })),
    )
    .filter(() => uniform() < 0.5)
    .map((row, id) => ({ id, ...row }));
}

/** Compares numbers at any depth, within a share of their size, or of 1 where they are smaller. */
export function assertClose(actual, expected, tolerance = 1e-9, path = 'value') {
  if (typeof expected === 'number' && Number.isFinite(expected)) {
    const isClose =
      typeof actual === 'number' && Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
    assert.ok(isClose, `${path} is ${actual}, not ${expected}`);
  } else if (typeof expected === 'object' && expected !== null) {
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), `${path} has other keys`);
    for (const key of Object.keys(expected)) assertClose(actual[key], expected[key], tolerance, `${path}.${key}`);
  } else assert.equal(actual, expected, `${path} is ${actual}, not ${expected}`);
}
