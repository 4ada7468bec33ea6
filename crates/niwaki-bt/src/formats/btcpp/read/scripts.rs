//! Reads the `<Script>` that fills a leaf's ports, and refuses scripts in attributes.

use roxmltree::Node as Element;

use super::{Reader, is_kind, kind};
use crate::formats::btcpp::counting;
use crate::formats::btcpp::script::{self, Entry, Scope};
use crate::formats::xml::attribute;
use crate::syntax::{ParseError, excerpt, is_word_char};

/// The attributes whose scripts the library runs before or after a node. It ignores unknown
/// attributes that start with `_`, which is where editors keep their notes.
const HOOKS: [&str; 8] = [
    "_failureIf",
    "_successIf",
    "_skipIf",
    "_while",
    "_onSuccess",
    "_onFailure",
    "_onHalted",
    "_post",
];

impl<'d> Reader<'_, 'd> {
    /// The blackboard that `leaf` sees, if `script` is a `<Script>` that only assigns sums.
    pub(super) fn assigned(
        &self,
        script: Element<'d, 'd>,
        leaf: Element<'d, 'd>,
        outer: &Scope,
    ) -> Result<Option<Scope>, ParseError> {
        // A sub-tree or a composite could read the values in a later tick, when they are stale.
        let is_leaf = leaf.first_element_child().is_none()
            && !["SubTree", "ScriptCondition"]
                .iter()
                .any(|it| is_kind(leaf, it));
        let code = attribute(script, "code").filter(|_| kind(script) == "Script" && is_leaf);
        let Some(code) = code else { return Ok(None) };
        self.ports(script, &["code"])?;
        let mut scope = outer.clone();
        for assignment in code.trim().trim_end_matches(';').split(';') {
            let parts = assignment
                .split_once(":=")
                .map(|(name, sum)| (name.trim(), sum));
            let Some((name, sum)) = parts.filter(|(name, _)| name.chars().all(is_word_char)) else {
                return Ok(None);
            };
            let is_measure = self
                .vocabulary
                .measure_name(name)
                .is_ok_and(|own| own == name);
            if is_measure || outer.entries.contains_key(name) {
                let cause = format!(
                    "a script cannot change `{}`, which other nodes read: choose a new name",
                    excerpt(name)
                );
                return Err(self.source.error(script, cause));
            }
            let sum = script::read_sum(sum, &scope, &self.vocabulary);
            let sum = sum.map_err(|cause| self.source.error(script, cause))?;
            scope.entries.insert(name.to_owned(), Entry::Number(sum));
        }
        Ok(Some(scope))
    }

    pub(super) fn refuse_scripts(&self, element: Element<'d, 'd>) -> Result<(), ParseError> {
        let is_hook = |name: &str| HOOKS.iter().any(|hook| hook.eq_ignore_ascii_case(name));
        let mut scripts = element.attributes().filter(|it| is_hook(it.name()));
        match scripts.find(|it| !["", counting::COUNT_NEXT].contains(&it.value().trim())) {
            Some(hook) => Err(self.source.error(
                element,
                format!(
                    "`{}` has no equal in Niwaki: put a condition before the node instead",
                    hook.name()
                ),
            )),
            None => Ok(()),
        }
    }
}
