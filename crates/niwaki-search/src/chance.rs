//! Random choices.

use niwaki_ge::Random;

/// One of the items, of which there must be some.
pub(crate) fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.below(items.len())]
}

/// One of the items, if there are any.
pub(crate) fn choose<T>(items: impl IntoIterator<Item = T>, random: &mut Random) -> Option<T> {
    let mut items = items.into_iter();
    if let (count @ 1.., Some(most)) = items.size_hint()
        && count == most
    {
        return items.nth(random.below(count));
    }
    let mut items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| items.swap_remove(random.below(items.len())))
}

/// One of the items, each as likely as its weight says.
pub(crate) fn choose_weighted<T: Clone>(
    items: impl IntoIterator<Item = (T, usize)>,
    random: &mut Random,
) -> Option<T> {
    choose(
        items
            .into_iter()
            .flat_map(|(item, weight)| std::iter::repeat_n(item, weight)),
        random,
    )
}

/// A standard normal number, by the Box-Muller transform.
pub(crate) fn normal(random: &mut Random) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - random.uniform())).sqrt();
    radius * libm::cos(std::f64::consts::TAU * random.uniform())
}
