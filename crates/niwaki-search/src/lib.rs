//! Searches: ways to look for behaviour trees that play a game well.
//!
//! A run calls its [`Search`] once for each generation, with a [`Context`]. Through that the search has trees played, sees the
//! [`Budget`] that is left, races candidates on fresh seeds, and offers trees to the [`HallOfFame`]. The run owns the limits, the
//! tests and the checkpoints, and knows a search only by what the trait declares. The default search shares its budget among
//! [`Emitter`]s, which are less to write than a search.
//!
//! # Layout
//!
//! | folder | job |
//! |---|---|
//! | `settings` | what a search can be told |
//! | `scoring` | episodes, and the traits of play |
//! | `edit` | changes to one tree |
//! | `fit` | stored states, and the rules, sums and values that are fitted to them |
//! | `context` | what a search can do in a generation, and its budget |
//! | `objective` | what is maximised besides the score: aims, and a bonus that breaks ties |
//! | `archive` | the trees that are kept: the hall of fame, a grid of traits, a Pareto front |
//! | `selection` | races, and the final selection |
//! | `emitters` | the ways to propose trees |
//! | `imitation` | first trees that are fitted to a teacher |
//! | `searches` | the memetic search with its scheduler, MAP-Elites, and the papers' genetic algorithm |

mod archive;
mod chance;
mod context;
mod edit;
mod emitters;
mod fit;
mod imitation;
mod individual;
mod objective;
mod scoring;
mod searches;
mod selection;
mod settings;

pub use archive::{Axis, Cast, Character, HallOfFame, HallOfFameEntry, Objectives, Tradeoff};
pub use context::{Budget, Context, FinishRequest, Limits, Progress};
pub use edit::{
    Path, Simplified, Verdict, complexity, constant_trees, is_game_of_measures, replaced, simplify,
    without_dead_code, without_hidden_rules,
};
pub use emitters::{Emitter, Turn, best_single_edits, register_emitter};
pub use fit::{Demonstration, Examples, Likeness, Sampler, SizeLimits};
pub use imitation::{Fitted, Fitting, Teacher, learn};
pub use individual::{Individual, Mapper, SavedIndividual, SelectionData, random_population};
pub use objective::{Aim, AimResult, Aims, TieBreak};
pub use scoring::{
    Observations, Trait, episodes, free_names, known, known_mean, play_with_traits, renew_traits,
};
pub use searches::{
    BestGiven, FirstGiven, Given, MapElites, Memetic, RandomRacing, Search, SearchType,
    added_settings, check_new_run, find_exploiter, ignored_settings, register_search,
};
pub use settings::{
    Change, FINALISTS, FIRST_VALIDATION_SEED, Noise, Schedule, SeedRange, Settings, TEST_SEEDS,
    Variation, split,
};
