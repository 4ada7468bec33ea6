// A small dungeon. Find the key, and leave by the stairs; coins and slain rats add to the score.
// It tells Niwaki only what its engine has anyway: the tiles and the things that are in sight.

"use strict";

const [WIDTH, HEIGHT, SIGHT, TURNS] = [21, 13, 4, 200];
const WAYS = { North: [0, -1], East: [1, 0], South: [0, 1], West: [-1, 0] };

const greeting = {
  name: "dungeon",
  idle: "Wait",
  slots: 64,
  measures: { Hp: { whole: [0, 8] }, HasKey: "bool" },
  things: { Rat: { Hp: { whole: [0, 2] } }, Coin: {}, Key: {}, Bread: {} },
  map: { "#": "Wall", ">": "Stairs", ".": null },
  solid: ["Wall", "Rat"],
  remember: ["Coin", "Key", "Bread"],
  actions: { Wait: {}, Move: { way: Object.keys(WAYS) }, Attack: { target: { thing: ["Rat"] } } },
  moves: Object.fromEntries(Object.entries(WAYS).map(([way, step]) => [`Move(${way})`, step])),
  metrics: ["escaped"],
  meanings: { Hp: "the hero's health", HasKey: "the hero carries the key", Attack: "hits a rat that is one step away" },
};

const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

class Dungeon {
  constructor(seed) {
    this.state = (Math.abs(seed) % 1000003) * 2039 + 1;
    this.tiles = Array.from({ length: HEIGHT }, () => Array(WIDTH).fill("#"));
    // A random walk digs the caves, so all of them are connected.
    const floor = [];
    for (let x = 10, y = 6; floor.length < 120; ) {
      if (this.tiles[y][x] === "#") floor.push({ x, y });
      this.tiles[y][x] = ".";
      const [right, down] = Object.values(WAYS)[this.below(4)];
      [x, y] = [Math.min(Math.max(x + right, 1), WIDTH - 2), Math.min(Math.max(y + down, 1), HEIGHT - 2)];
    }
    const free = () => floor.splice(this.below(floor.length), 1)[0];
    const some = (count, fields) => Array.from({ length: count }, (_, id) => ({ ...free(), id, ...fields }));
    this.hero = { ...free(), hp: 8, hasKey: false };
    this.things = { Rat: some(5, { Hp: 2 }), Coin: some(8), Key: some(1), Bread: some(2) };
    const stairs = free();
    this.tiles[stairs.y][stairs.x] = ">";
    this.turn = 0;
  }

  below(count) {
    this.state = (this.state * 48271) % 2147483647;
    return Math.floor((this.state / 2147483647) * count);
  }

  // Moves the hero or a rat, if nothing is in the way.
  walk(who, [right, down]) {
    const to = { x: who.x + right, y: who.y + down };
    const isFree = this.tiles[to.y][to.x] !== "#" && [this.hero, ...this.things.Rat].every((it) => distance(it, to) > 0);
    if (isFree) Object.assign(who, to);
    return isFree;
  }

  take(kind) {
    const index = this.things[kind].findIndex((it) => distance(it, this.hero) === 0);
    return index >= 0 && this.things[kind].splice(index, 1).length > 0;
  }

  act({ action, numbers }) {
    const { hero, things } = this;
    let reward = 0;
    if (action === "Move" && !this.walk(hero, WAYS[numbers.way])) return { status: "failure" };
    if (action === "Attack") {
      const rat = things.Rat.find((it) => it.id === numbers.target.id);
      if (distance(rat, hero) > 1) return { status: "failure" };
      if (--rat.Hp === 0) reward += things.Rat.splice(things.Rat.indexOf(rat), 1).length;
    }
    if (this.take("Coin")) reward += 1;
    if (this.take("Bread")) hero.hp = Math.min(8, hero.hp + 4);
    if (this.take("Key")) [hero.hasKey, reward] = [true, reward + 5];
    if (hero.hasKey && this.tiles[hero.y][hero.x] === ">") return { reward: reward + 20, done: true, outcome: "escaped", metrics: { escaped: 1 } };
    for (const rat of things.Rat) {
      const [right, down] = [Math.sign(hero.x - rat.x), Math.sign(hero.y - rat.y)];
      if (distance(rat, hero) === 1) hero.hp -= this.below(3) === 0 ? 1 : 0;
      else if (distance(rat, hero) <= SIGHT) this.walk(rat, [right, 0]) || this.walk(rat, [0, down]);
    }
    if (hero.hp <= 0) return { reward: reward - 10, done: true, outcome: "killed by a rat" };
    const truncated = ++this.turn === TURNS;
    return { reward, done: truncated, truncated, metrics: { escaped: 0 } };
  }

  observe() {
    const { x, y, hp, hasKey } = this.hero;
    const isInSight = (it) => distance(it, this.hero) <= SIGHT;
    const rows = this.tiles.map((row, y) => row.map((tile, x) => (isInSight({ x, y }) ? tile : " ")).join(""));
    const things = Object.entries(this.things).map(([kind, all]) => [kind, all.filter(isInSight).map((it) => ({ ...it }))]);
    return { measures: { Hp: hp, HasKey: hasKey }, at: [x, y], map: { x: 0, y: 0, rows }, things: Object.fromEntries(things) };
  }
}

module.exports = { Dungeon };
if (require.main === module) require("../serve/serve.js").serve(greeting, (seed) => new Dungeon(seed));
