//! Timers and chance as generated code. They make the same draws as the runner's `state`.
//!
//! A timer keeps the tick at which it expires in `memory`. A random selector keeps there how many of
//! its children have failed, and after that their order.

use super::generator::Generator;
use super::helpers::helper;
use super::ir::Field::{At, Failed, Memory, Now, Random};
use super::ir::Operator::{AtMost, Less, Modulo, NotEqual, Plus, Times};
use super::ir::Status::Failure;
use super::ir::{Function, Operand, Statement, Type, Value, call, returns, variable, when};
use super::resumable::{Places, return_if};
use crate::runtime::state::{MODULUS, MULTIPLIER, SCRAMBLER, SCRAMBLING_ROUNDS};
use crate::syntax::Node;

impl Generator<'_> {
    pub fn timeout(
        &mut self,
        ticks: u32,
        child: &Node,
        path: &str,
        places: &mut Places,
    ) -> Vec<Statement> {
        let deadline = Memory.at(places.next());
        vec![
            when(
                At.equals(0),
                [deadline.clone().set(Now.op(Plus, ticks as usize))],
            ),
            when(deadline.op(AtMost, Now), [At.set(0), returns(Failure)]),
            returns(self.tick(child, path, places)),
        ]
    }

    pub fn cooldown(
        &mut self,
        ticks: u32,
        child: &Node,
        path: &str,
        places: &mut Places,
    ) -> Vec<Statement> {
        let deadline = Memory.at(places.next());
        let mut body = vec![when(
            At.equals(0).and(Now.op(Less, deadline.clone())),
            [returns(Failure)],
        )];
        let mut restart = vec![deadline.clone().set(Now.op(Plus, ticks as usize))];
        if self.sends_messages() {
            // Only the game's answer tells whether the child has acted, so a restart may be taken back.
            let earlier = Memory.at(places.next());
            body.push(when(Failed, [deadline.clone().set(earlier.clone())]));
            restart.insert(0, earlier.set(deadline));
        }
        body.extend([
            variable("status").set(self.tick(child, path, places)),
            when(At.differs_from(0), restart),
            returns(variable("status")),
        ]);
        body
    }

    pub fn chance(
        &mut self,
        probability: f64,
        child: &Node,
        path: &str,
        places: &mut Places,
    ) -> Vec<Statement> {
        let is_unlucky = call("chance", [probability.into()]).negated();
        vec![
            when(At.equals(0).and(is_unlucky), [returns(Failure)]),
            returns(self.tick(child, path, places)),
        ]
    }

    pub fn random_selector(
        &mut self,
        children: &[Node],
        path: &str,
        places: &mut Places,
    ) -> Vec<Statement> {
        let place = places.next();
        let (failures, first) = (Memory.at(place.clone()), places.next());
        places.count += children.len();
        let current = Memory.at(first.op(Plus, failures.clone()));
        let mut round = Vec::new();
        for (index, child) in children.iter().enumerate() {
            let tick = self.tick(child, &format!("{path} {}", index + 1), places);
            round.push(when(
                current.clone().equals(index),
                return_if(tick, NotEqual, Failure),
            ));
        }
        round.push(failures.clone().increment());
        let shuffle = call("shuffle", [place, children.len().into()]);
        vec![
            when(At.equals(0), [Statement::Run(shuffle)]),
            Statement::While(failures.op(Less, children.len()), round),
            returns(Failure),
        ]
    }
}

/// Counts from 0 to `end` in the local variable `index`.
fn for_index(end: impl Operand, mut body: Vec<Statement>) -> Vec<Statement> {
    body.push(variable("index").increment());
    vec![
        Statement::Let(Type::Int, "index".to_owned(), 0.into()),
        Statement::While(variable("index").op(Less, end), body),
    ]
}

/// The helpers of these nodes, each before those that it calls.
pub(super) fn helpers(places: usize) -> [Function; 5] {
    let (modulus, index) = (MODULUS as usize, || variable("index"));
    let advance = || Random.set(Random.op(Times, MULTIPLIER as usize).op(Modulo, modulus));

    let clear = for_index(places + 1, vec![Memory.at(index()).set(0)]);
    let count_tick = helper(
        "count_tick",
        &[],
        Type::Void,
        "Advances the clock. An episode's first tick clears the timers.",
    )
    .with_body([when(Now.equals(0), clear), Now.increment()]);

    let threshold = variable("probability").op(Times, (modulus - 1) as f64);
    let chance = helper("chance", &[(Type::Number, "probability")], Type::Bool, "")
        .with_body([returns(call("draw", []).op(AtMost, threshold))]);

    let entry = |index: Value| Memory.at(variable("place").op(Plus, 1).op(Plus, index));
    let mut body = vec![Memory.at(variable("place")).set(0)];
    body.extend(for_index(
        variable("count"),
        vec![
            Statement::Let(
                Type::Long,
                "other".to_owned(),
                call("draw", []).op(Modulo, index().op(Plus, 1)),
            ),
            entry(index()).set(index()),
            entry(index()).set(entry(variable("other"))),
            entry(variable("other")).set(index()),
        ],
    ));
    let parameters = [(Type::Int, "place"), (Type::Int, "count")];
    let comment = "Puts the numbers below `count` in a random order, after `place`.";
    let shuffle = helper("shuffle", &parameters, Type::Void, comment).with_body(body);

    let draw = helper(
        "draw",
        &[],
        Type::Long,
        "The next number of Park and Miller's generator.",
    )
    .with_body([
        when(
            Random.equals(0),
            [Statement::Run(call("start_chance", [0.into()]))],
        ),
        advance(),
        returns(Random),
    ]);

    // JSON readers such as Godot's give every number as a float.
    let residue = Value::Integer(Box::new(variable("episode_seed")))
        .op(Modulo, modulus - 1)
        .op(Plus, modulus - 1);
    let factor = Random.op(Modulo, SCRAMBLER as usize).op(Plus, 1);
    let mut body = vec![Random.set(residue.op(Modulo, modulus - 1).op(Plus, 1))];
    let scramble = Random.set(Random.op(Times, factor).op(Modulo, modulus));
    body.extend(for_index(SCRAMBLING_ROUNDS, vec![advance(), scramble]));
    let comment = "Seeds the generator, so that neighbouring seeds draw unrelated numbers.";
    let start = helper(
        "start_chance",
        &[(Type::Long, "episode_seed")],
        Type::Void,
        comment,
    )
    .with_body(body);

    [count_tick, chance, shuffle, draw, start]
}
