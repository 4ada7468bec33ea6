// For `node --require`: makes Math.random repeat from one process to the next, so that a test of a
// noisy game has the same luck each time. It is the minimal standard generator of Park and Miller.

"use strict";

const MODULUS = 2 ** 31 - 1;
let state = 1;

Math.random = () => {
  state = (state * 48271) % MODULUS;
  return state / MODULUS;
};
