/** The size of each unit, in metres, grams or litres. */
export const UNITS = {
  length: { mm: 0.001, cm: 0.01, m: 1, km: 1000, in: 0.0254, ft: 0.3048, yd: 0.9144, mi: 1609.344 },
  mass: { mg: 0.001, g: 1, kg: 1000, oz: 28.349523125, lb: 453.59237, st: 6350.29318 },
  volume: { ml: 0.001, l: 1, 'fl oz': 0.0284130625, pt: 0.473176473, gal: 4.54609 },
};
