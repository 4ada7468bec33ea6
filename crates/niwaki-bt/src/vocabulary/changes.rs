//! Says how a game's declarations differ from earlier ones.

use std::collections::BTreeMap;

use super::{LeafKind, Span, Vocabulary};

impl Vocabulary {
    /// A phrase for each action, condition, measure or kind that is new, gone or changed since `earlier`.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let (before, now) = (earlier.declarations(), self.declarations());
        let old = before.iter().filter_map(|(name, was)| match now.get(name) {
            None => Some(format!("{name} is gone")),
            Some(is) if is != was => Some(format!("{name} was ({was}), and is now ({is})")),
            Some(_) => None,
        });
        let new = now.keys().filter(|it| !before.contains_key(*it));
        old.chain(new.map(|it| format!("{it} is new"))).collect()
    }

    /// Whether a leaf, a sub-tree, an action with words, a measure or a kind has this name.
    pub fn declares(&self, name: &str) -> bool {
        self.contains(name)
            || self.0.variants.contains_key(&crate::syntax::key(name))
            || self.measure_index(name).is_some()
            || self.kind_index(name).is_ok()
    }

    /// What the game has declared of each name. Leaves and measures that follow from others are left out.
    fn declarations(&self) -> BTreeMap<String, String> {
        let range = |span: &Span| format!("{} to {}", span.low, span.high);
        let mut all = BTreeMap::new();
        for leaf in self
            .leaves()
            .iter()
            .filter(|it| !it.is_comparison() && it.reading.is_none())
        {
            let kind = if leaf.kind == LeafKind::Condition {
                "condition"
            } else {
                "action"
            };
            let numbers = leaf.parameters.iter().zip(&leaf.spans);
            let mut numbers =
                Vec::from_iter(numbers.map(|(name, span)| format!("{name}: {}", range(span))));
            numbers.sort();
            if leaf.command.as_ref().is_none_or(|it| it.path.is_none()) {
                let name = leaf.command.as_ref().map_or(&leaf.name, |it| &it.action);
                all.insert(format!("the {kind} {name}"), numbers.join(", "));
            }
        }
        for (index, (name, span)) in self
            .measures()
            .iter()
            .enumerate()
            .filter(|it| !it.1.0.contains('.'))
        {
            let values = match self.categories(index) {
                [] => range(span),
                names => names.join(", "),
            };
            all.insert(format!("the measure {name}"), values);
        }
        for kind in self.world().iter().flat_map(|it| &it.kinds) {
            all.insert(format!("the kind {}", kind.name), kind.to_string());
        }
        all
    }
}
