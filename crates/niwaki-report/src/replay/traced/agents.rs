//! Sorts the turns of a trace by agent.

use niwaki_play::{Tick, Trace};

/// One agent's part in an episode.
pub(super) struct Part<'a> {
    /// It is empty in a game of one agent.
    pub name: &'a str,
    pub side: usize,
    /// The seed of its chance, if the trace has that.
    pub seed: Option<i64>,
    /// Each of its turns, with the tick at which the page shows it.
    pub turns: Vec<(usize, &'a Tick)>,
    /// The tick by which another agent has had two turns since its last.
    pub gone: Option<usize>,
}

/// The trace's own agents, and then those of the other side.
///
/// Ticks count the turns of side 0. A turn of the other side is shown at the tick before it or, if that side began the
/// episode, at the one after it, so that both are seen deciding on one state.
pub(super) fn parts(trace: &Trace) -> Vec<Part<'_>> {
    let other = &trace.other_side;
    let mut parts = Vec::new();
    let others = if other.turns.is_empty() {
        0
    } else {
        other.agents.len()
    };
    for (side, count, names, seeds) in [
        (0, trace.agents.len().max(1), &trace.agents, &trace.seeds),
        (1, others, &other.agents, &other.seeds),
    ] {
        parts.extend((0..count).map(|index| Part {
            name: names.get(index).map_or("", String::as_str),
            side,
            seed: seeds.get(index).copied(),
            turns: Vec::new(),
            gone: None,
        }));
    }
    // The last tick is nobody's turn. Its measures are a lone agent's own.
    let turns = trace
        .ticks
        .len()
        .saturating_sub(usize::from(parts.len() > 1));
    let shift = usize::from(other.turns.first().is_some_and(|it| it.0 > 0));
    let own = trace.ticks[..turns]
        .iter()
        .enumerate()
        .map(|(at, it)| (it.agent, at, it));
    let theirs = other.turns.iter().map(|(before, it)| {
        (
            trace.agents.len().max(1) + it.agent,
            before.saturating_sub(shift),
            it,
        )
    });
    for (agent, at, tick) in own.chain(theirs) {
        parts
            .get_mut(agent)
            .into_iter()
            .for_each(|it| it.turns.push((at, tick)));
    }
    for index in 0..parts.len() {
        let last = parts[index].turns.last().map_or(0, |it| it.0);
        let second_after = |it: &Part| {
            Some(
                it.turns
                    .get(it.turns.partition_point(|turn| turn.0 <= last) + 1)?
                    .0,
            )
        };
        parts[index].gone = parts.iter().filter_map(second_after).min();
    }
    parts
}
