//! The XML of BehaviorTree.CPP version 4.
//!
//! `write` uses only the library's built-in nodes, and `read` accepts those that have an equivalent
//! here. Sums and comparisons travel in the library's scripting language, which `script` handles.
//! `leaves` maps ports to arguments.

mod leaves;
mod read;
mod script;
mod write;

pub(crate) use read::read;
pub(crate) use write::{Host, write};

/// The `name` of a `Sequence` that stands for a `keep`.
const KEEP: &str = "keep";
/// The `name` of a `KeepRunningUntilFailure` that stands for an `until_fails` which can spin.
const UNTIL_FAILS: &str = "until_fails";
const MAIN: &str = "MainTree";

/// The library's own nodes and tags.
const RESERVED: &str = "Action AlwaysFailure AlwaysSuccess AsyncFallback AsyncSequence \
    BehaviorTree Condition Control Decorator Delay Fallback ForceFailure ForceSuccess IfThenElse \
    Inverter KeepRunningUntilFailure LoopBool LoopDouble LoopInt LoopString Parallel ParallelAll \
    Precondition ReactiveFallback ReactiveSequence Repeat RetryUntilSuccessful Root root RunOnce \
    Script ScriptCondition Sequence SequenceStar SequenceWithMemory SetBlackboard \
    SkipUnlessUpdated Sleep SubTree Switch2 Switch3 Switch4 Switch5 Switch6 Timeout \
    TreeNodesModel TryCatch UnsetBlackboard WaitValueUpdate WasEntryUpdated WhileDoElse";

/// The scripts that count the cycles of a pass, to tell whether it has acted. A loop that goes round
/// without acting makes `tickOnce` tick again, and that tick must not count.
mod counting {
    pub const START: &str = "niwaki_cycles := 0; niwaki_step := 1";
    pub const COUNT: &str = "niwaki_cycles += niwaki_step; niwaki_step := 1";
    pub const HAS_ACTED: &str = "niwaki_cycles > 1";
    pub const SKIP_NEXT: &str = "niwaki_step := 0";
    pub const COUNT_NEXT: &str = "niwaki_step := 1";
}

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|reserved| reserved == name)
}

/// Distinct port names that both XML and the library allow. Parameters can be named anything, and
/// their order does not decide which gets which port.
fn ports(parameters: &[String], count: usize) -> Vec<String> {
    let spelt_out = |c: char| match c.is_ascii_alphanumeric() {
        true => c.to_string(),
        false => format!("_{:x}", u32::from(c)),
    };
    let port = |name: &String| ports_in_order(std::slice::from_ref(name), 1);
    let alone: Vec<_> = parameters.iter().map(port).collect();
    let distinct = parameters.iter().zip(&alone).map(|(name, port)| {
        match alone.iter().filter(|&it| it == port).count() {
            1 => name.clone(),
            _ => name.chars().map(spelt_out).collect(),
        }
    });
    ports_in_order(&distinct.collect::<Vec<_>>(), count)
}

/// Port names of which a later one gets a `_` if it is taken. Stored files can have these.
fn ports_in_order(parameters: &[String], count: usize) -> Vec<String> {
    let mut ports: Vec<String> = Vec::new();
    for index in 0..count {
        let parameter = parameters.get(index).map_or("", String::as_str);
        let mut port = parameter.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if !port.starts_with(|c: char| c.is_ascii_alphabetic()) {
            port.insert_str(0, "arg");
        }
        while matches!(port.as_str(), "name" | "ID" | "xmlns") || ports.contains(&port) {
            port.push('_');
        }
        ports.push(port);
    }
    ports
}
