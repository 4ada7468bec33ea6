// Two squads of three, seen from above: `niwaki check --game "run:node examples/squad/game.js"`.
// Soldiers take turns, and earn a point for each one spent at the flag while no foe is there. A squad
// wins when the other is down, when it has enough points, or with more of them when time is up.

"use strict";

const { serve } = require("../serve/serve.js");

const WIDTH = 20, HEIGHT = 9, SQUAD = 3, ROUNDS = 30;
const HEALTH = 4, CLIP = 3, RELOAD_TURNS = 2, RANGE = 10, SPEED = 1.5;
const FLAG = { x: WIDTH / 2, y: HEIGHT / 2 }, FLAG_RADIUS = 1.5, POINTS_TO_WIN = 15;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
const isAtFlag = (soldier) => distance(soldier, FLAG) < FLAG_RADIUS;
const nearest = (from, all) => all.reduce((a, b) => (distance(from, b) < distance(from, a) ? b : a));

class Skirmish {
  constructor(seed) {
    this.state = Math.imul(seed % 2 ** 32, 0x9e3779b1);
    // One half of the field is the other, turned round.
    const turned = ({ x, y }) => ({ x: WIDTH - x, y: HEIGHT - y });
    const spot = (left, right) => ({ x: left + (right - left) * this.random(), y: HEIGHT * this.random() });
    this.crates = [spot(2, 5), spot(4, 7), spot(6, 9)].flatMap((it) => [it, turned(it)]);
    const first = Math.abs(seed) % 2;
    this.soldiers = Array.from({ length: SQUAD }, () => spot(0, 2))
      .flatMap((it) => [{ ...it, side: first }, { ...turned(it), side: 1 - first }])
      .map((it) => ({ x: it.x, y: it.y, side: it.side, health: HEALTH, ammo: CLIP, doing: "Waiting", loaded: 0 }));
    this.points = [0, 0];
    this.turn = this.shots = 0;
  }

  random() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  get me() {
    return this.soldiers[this.turn % this.soldiers.length];
  }

  squad(side) {
    return this.soldiers.filter((it) => it.side === side && it.health > 0);
  }

  inCover(soldier) {
    return this.crates.some((crate) => distance(soldier, crate) < 0.5);
  }

  observe() {
    const me = this.me, foes = this.squad(1 - me.side);
    if (foes.length === 0) return {};
    const foe = nearest(me, foes), rounded = (value) => Math.round(10 * value) / 10;
    const measures = {
      Health: me.health,
      Ammo: me.ammo,
      InCover: this.inCover(me),
      CoverDistance: rounded(distance(me, nearest(me, this.crates))),
      Distance: rounded(distance(me, foe)),
      Foe: foe.doing,
      FoeInCover: this.inCover(foe),
      FlagDistance: rounded(distance(me, FLAG)),
      Lead: this.squad(me.side).length - foes.length,
      PointsLead: this.points[me.side] - this.points[1 - me.side],
    };
    return { agent: this.turn % this.soldiers.length, side: me.side, measures };
  }

  // Walks toward a place or, with a speed below 0, away from it.
  walk(to, speed) {
    const me = this.me, length = distance(me, to), share = length > 0 ? Math.min(speed, length) / length : 0;
    me.x = clamp(me.x + share * (to.x - me.x), 0, WIDTH);
    me.y = clamp(me.y + share * (to.y - me.y), 0, HEIGHT);
    me.doing = "Moving";
  }

  // A shot hits less often from afar, and seldom a foe in cover, unless it comes from close by.
  shoot(foe) {
    const me = this.me, length = distance(me, foe);
    const chance = (1 - length / (RANGE + 2)) * (this.inCover(foe) && length > 3 ? 0.3 : 1);
    const isHit = this.random() < chance;
    foe.health -= isHit;
    me.ammo -= 1;
    me.doing = "Shooting";
    this.shots += me.side === 0;
    return isHit;
  }

  act({ action, resumed }) {
    const me = this.me, foe = nearest(me, this.squad(1 - me.side));
    const isImpossible =
      (action === "Shoot" && (me.ammo === 0 || distance(me, foe) > RANGE)) ||
      (action === "Reload" && me.ammo === CLIP) ||
      (action === "GoToFlag" && isAtFlag(me)) ||
      (action === "TakeCover" && this.inCover(me));
    if (isImpossible) return { status: "failure" };

    const result = { reward: 0, done: false };
    if (action === "Wait") me.doing = "Waiting";
    if (action === "Advance") this.walk(foe, SPEED);
    if (action === "Retreat") this.walk(foe, -SPEED);
    if (action === "GoToFlag") this.walk(FLAG, SPEED);
    if (action === "TakeCover") this.walk(nearest(me, this.crates), SPEED);
    if (action === "Shoot" && this.shoot(foe)) result.reward = me.side === 0 ? 0.1 : -0.1;
    if (action === "Reload") {
      me.doing = "Reloading";
      me.loaded = resumed ? me.loaded + 1 : 1;
      if (me.loaded < RELOAD_TURNS) result.status = "running";
      else me.ammo = CLIP;
    }
    return this.endTurn(result);
  }

  endTurn(result) {
    const side = this.me.side;
    this.points[side] += isAtFlag(this.me) && !this.squad(1 - side).some(isAtFlag);
    do this.turn += 1;
    while (this.me.health === 0);
    if (this.squad(1 - side).length === 0) this.points[side] = POINTS_TO_WIN;
    const [ours, theirs] = this.points, truncated = this.turn >= ROUNDS * this.soldiers.length;
    if (this.points[side] < POINTS_TO_WIN && !truncated) return result;
    const metrics = { won: Number(ours > theirs), lost: Number(ours < theirs), shots: this.shots };
    return { reward: result.reward + Math.sign(ours - theirs), done: true, truncated, metrics };
  }

  // Side 0 is in green and side 1 in red, each with its number. The one whose turn it is stands out.
  picture() {
    const rows = Array.from({ length: HEIGHT + 1 }, () => Array(2 * WIDTH + 1).fill(" "));
    const put = ({ x, y }, text) => (rows[Math.round(y)][Math.round(2 * x)] = text);
    for (const crate of this.crates) put(crate, "#");
    put(FLAG, "F");
    const paint = (it, text) => `\x1b[${(it === this.me ? 42 : 32) - it.side}m${text}\x1b[0m`;
    this.soldiers.forEach((it, number) => it.health > 0 && put(it, paint(it, number)));
    const health = this.soldiers.map((it, number) => paint(it, `${number}${"♥".repeat(it.health).padEnd(HEALTH)}`));
    return [...rows.map((row) => row.join("")), health.join(" "), `points ${this.points.join(" : ")}`].join("\n");
  }
}

const GREETING = {
  name: "squad",
  sides: 2,
  slots: 64,
  measures: {
    Health: { whole: [1, HEALTH] },
    Ammo: { whole: [0, CLIP] },
    InCover: "bool",
    CoverDistance: [0, 6],
    Distance: [0, WIDTH],
    Foe: ["Waiting", "Moving", "Shooting", "Reloading"],
    FoeInCover: "bool",
    FlagDistance: [0, WIDTH / 2],
    Lead: { whole: [1 - SQUAD, SQUAD - 1] },
    PointsLead: { whole: [-POINTS_TO_WIN, POINTS_TO_WIN] },
  },
  actions: { Wait: {}, Advance: {}, Retreat: {}, GoToFlag: {}, TakeCover: {}, Shoot: {}, Reload: {} },
  idle: "Wait",
  metrics: ["won", "lost", "shots"],
};

if (require.main === module) serve(GREETING, (seed) => new Skirmish(seed));
module.exports = { Skirmish };
