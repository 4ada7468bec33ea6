//! What can be known to fail before a run has written anything.

use niwaki_bt::Vocabulary;
use niwaki_play::Evaluator;
use niwaki_search::{Mapper, Settings, random_population};
use niwaki_support::{Error, SettingsError};

/// How many random trees the size of a population is judged by.
const SAMPLE: usize = 64;
/// The bytes that a run takes for each individual in its population, and for each node of its tree,
/// with offspring and checkpoints. They were fitted to runs of 20,000 individuals.
const BYTES: (usize, usize) = (6000, 560);

/// A search squares measures and adds the squares up, which must stay finite.
const MAX_RANGE: f64 = 1e100;

pub(super) fn check_ranges(vocabulary: &Vocabulary) -> Result<(), Error> {
    let measures = vocabulary
        .measures()
        .iter()
        .map(|(name, span)| (name.as_str(), span));
    let numbers = vocabulary
        .leaves()
        .iter()
        .flat_map(|leaf| leaf.spans().iter().map(|span| (leaf.name(), span)));
    match measures
        .chain(numbers)
        .find(|(_, span)| span.low < -MAX_RANGE || span.high > MAX_RANGE)
    {
        Some((name, _)) => Err(Error::Input(format!(
            "the range of `{name}` goes past ±{MAX_RANGE:e}, where a search cannot calculate; declare the values that it usually has, which need not be limits"
        ))),
        None => Ok(()),
    }
}

pub(super) fn check_seeds(settings: &Settings, evaluator: &Evaluator) -> Result<(), SettingsError> {
    let count = match settings.follows_schedule() {
        true => {
            settings
                .schedule
                .places(settings.generations().saturating_sub(1))
                .end
        }
        false => 0,
    };
    let (known, tests) = (evaluator.description().seeds.clone(), || {
        settings.test_seeds.seeds()
    });
    let trained = [0, count.max(20) - 1].map(|index| ("first_seed", settings.training_seed(index)));
    let mut needed = trained
        .into_iter()
        .chain(tests().map(|seed| ("test_seeds", seed)));
    needed
        .find(|(_, seed)| !known.contains(seed))
        .map_or(Ok(()), |(key, seed)| {
            let (first, last) = known.into_inner();
            Err(SettingsError::about(
                key,
                format!(
                    "leads to the seed {seed}, and the game's seeds are from {first} to {last}"
                ),
            ))
        })
}

pub(super) fn check_memory(
    settings: &Settings,
    mapper: Mapper,
    evaluator: &Evaluator,
) -> Result<(), Error> {
    if settings.population <= 16 * SAMPLE {
        return Ok(());
    }
    let mut few = settings.clone();
    few.population = SAMPLE;
    let sample = random_population(0, &few, mapper, &evaluator.threads)?;
    let nodes = sample.iter().map(|one| one.tree().size()).sum::<usize>() / SAMPLE;
    let bytes = settings
        .population
        .saturating_mul(BYTES.0 + BYTES.1 * nodes);
    // The system refuses this if it is past a limit or the machine's memory. No page of it is touched.
    let mut trial = Vec::<u8>::new();
    let fits = trial.try_reserve_exact(bytes).is_ok();
    drop(std::hint::black_box(trial));
    let fault = format!(
        "needs about {:.1} GB of memory, which is more than this process can have",
        bytes as f64 / 1e9
    );
    fits.then_some(())
        .ok_or_else(|| SettingsError::about("population", fault).into())
}
