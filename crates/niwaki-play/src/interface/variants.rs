//! The leaves of actions: one for each combination of an action's words, and those that follow paths.

use niwaki_bt::{Command, LeafKind, VocabularyBuilder, Word};
use niwaki_sight::{Goal, World};

use super::action::{Action, Choice};

/// The most parameters of an action.
const MAX_PARAMETERS: usize = 64;
/// The most leaves that a game's actions may have together.
const MAX_VARIANTS: usize = 10_000;

/// An action with one value for each of its [`Choice`]s.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub action: usize,
    /// Which of that action's variants it is.
    pub index: usize,
    /// In the order of the parameters.
    pub words: Vec<Chosen>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Chosen {
    /// The place among all of the action's parameters.
    pub position: usize,
    /// The index of the value.
    pub value: usize,
    /// The number of its kind, if it is a thing.
    pub kind: Option<usize>,
}

/// Declares each variant of each action.
pub(super) fn declare_actions(
    mut leaves: VocabularyBuilder,
    actions: &[Action],
    world: Option<&World>,
) -> Result<(VocabularyBuilder, Vec<Variant>), String> {
    let mut variants = Vec::new();
    for (number, action) in actions.iter().enumerate() {
        // A JSON writer may reorder the parameters, so names and numbers of leaves do not depend on their order.
        let mut choices = Vec::from_iter(&action.choices);
        choices.sort_by_key(|it| &it.parameter);
        let count = choices
            .iter()
            .fold(1_usize, |all, it| all.saturating_mul(it.values.len()));
        if count == 0 || !choices.is_empty() && count.saturating_add(variants.len()) > MAX_VARIANTS
        {
            return Err(format!(
                "the action {:?} has {count} combinations of arguments, but needs one, and all actions together can have {MAX_VARIANTS}",
                action.name
            ));
        }
        if !choices.is_empty() {
            check_names(action)?;
        }
        for index in 0..count {
            let mut words = words_of(&choices, index, world)?;
            let name = name_of(&action.name, &words);
            words.sort_by_key(|it| it.1.position);
            let (words, chosen): (Vec<_>, Vec<_>) = words.into_iter().unzip();
            let (names, spans): (Vec<_>, Vec<_>) = action
                .parameters
                .iter()
                .map(|(name, span)| (name.as_str(), *span))
                .unzip();
            let names = &names[..names.len().min(MAX_PARAMETERS)];
            leaves = leaves
                .leaf_with(&name, LeafKind::Action, names, &action.meaning)
                .spans(&name, &spans);
            if action.can_fail || words.iter().any(|it| it.kind.is_some()) {
                leaves = leaves.fallible(&name);
            } else if action.is_one_step {
                leaves = leaves.one_step();
            }
            leaves = match words.is_empty() {
                true => action
                    .alias
                    .iter()
                    .fold(leaves, |it, alias| it.alias(alias, &name)),
                false => leaves.command(Command {
                    action: action.name.clone(),
                    words,
                    path: None,
                }),
            };
            variants.push(Variant {
                action: number,
                index,
                words: chosen,
            });
        }
    }
    Ok((leaves, variants))
}

/// The names of variants are not checked as other leaves' are, so their parts must be.
fn check_names(action: &Action) -> Result<(), String> {
    let mut alone = niwaki_bt::Vocabulary::builder().action(&action.name, "");
    for (index, choice) in action.choices.iter().enumerate() {
        alone = alone
            .category(format!("c{index}"), choice.values.clone())
            .category(format!("p{index}"), vec![choice.parameter.clone()]);
    }
    alone.build().map(drop).map_err(|it| it.to_string())
}

/// The combination with this index. The last choice changes fastest.
fn words_of(
    choices: &[&Choice],
    mut index: usize,
    world: Option<&World>,
) -> Result<Vec<(Word, Chosen)>, String> {
    let mut words = Vec::new();
    for choice in choices.iter().rev() {
        let (value, parameter) = (index % choice.values.len(), choice.parameter.clone());
        index /= choice.values.len();
        let name = choice.values[value].clone();
        let kind = world.and_then(|it| it.kinds.iter().position(|it| it.name == name));
        let fault = || {
            format!("the parameter {parameter:?} takes the kind {name:?}, which is not declared")
        };
        let kind = choice
            .is_thing
            .then(|| kind.ok_or_else(fault))
            .transpose()?;
        words.insert(
            0,
            (
                Word {
                    parameter,
                    value: name,
                    index: value,
                    kind,
                },
                Chosen {
                    position: choice.position,
                    value,
                    kind,
                },
            ),
        );
    }
    Ok(words)
}

fn name_of(action: &str, words: &[(Word, Chosen)]) -> String {
    let named = Vec::from_iter(
        words
            .iter()
            .map(|(it, _)| format!("{}: {}", it.parameter, it.value)),
    );
    match words {
        [] => action.to_owned(),
        [(only, _)] => format!("{action}({})", only.value),
        _ => format!("{action}({})", named.join(", ")),
    }
}

/// Declares `go_to`, `flee` and `explore`, but none whose name `is_taken`. Returns the goal of each leaf, and
/// the kind that it avoids.
pub(super) fn declare_paths(
    mut leaves: VocabularyBuilder,
    world: &World,
    is_taken: impl Fn(&str) -> bool,
) -> (VocabularyBuilder, Vec<(Goal, Option<usize>)>) {
    let kinds = || 0..world.kinds.len();
    let word = |parameter: &str, kind: usize| Word {
        parameter: parameter.to_owned(),
        value: world.kinds[kind].name.clone(),
        index: kind,
        kind: Some(kind),
    };
    let go_to = kinds().map(|it| {
        (
            "go_to",
            Goal::GoTo(it),
            Some(it),
            "steps along the shortest known path to one",
        )
    });
    let flee = kinds().map(|it| {
        (
            "flee",
            Goal::Flee(it),
            Some(it),
            "steps to where the nearest is further away",
        )
    });
    let explore = world.has_map.then_some((
        "explore",
        Goal::Explore,
        None,
        "steps toward the nearest cell that has not been seen",
    ));
    let goals = Vec::from_iter(
        go_to
            .chain(flee)
            .chain(explore)
            .filter(|it| !is_taken(it.0)),
    );
    let mut paths = Vec::new();
    for avoiding in [None].into_iter().chain(kinds().map(Some)) {
        for &(action, goal, target, meaning) in &goals {
            let (target, avoided) = (
                target.map(|it| word("target", it)),
                avoiding.map(|it| word("avoiding", it)),
            );
            let texts = target
                .iter()
                .map(|it| it.value.clone())
                .chain(avoided.iter().map(|it| format!("avoiding: {}", it.value)));
            let name = match Vec::from_iter(texts).join(", ") {
                list if list.is_empty() => action.to_owned(),
                list => format!("{action}({list})"),
            };
            let command = Command {
                action: action.to_owned(),
                words: target.into_iter().chain(avoided).collect(),
                path: Some((goal, avoiding)),
            };
            leaves = leaves
                .action(&name, meaning)
                .command(command)
                .fallible(&name);
            paths.push((goal, avoiding));
        }
    }
    (leaves, paths)
}
