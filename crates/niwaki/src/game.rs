//! The platformer as a [`Game`].

use std::sync::Arc;

use niwaki_agent::Controller;
use niwaki_bt::Vocabulary;
use niwaki_lab::{Error, Game, Inputs, Layers, Score, Setting, SettingsError};
use niwaki_play::Evaluator;
use serde_json::{Map, Value, json};
use toml::Table;

use crate::level_play::cause;
use crate::original::OriginalPlatformer;
use crate::raw::RawPlatformer;
use crate::{Benchmark, Setup};

/// The Mario AI Benchmark 0.1.5, played with the leaves of `niwaki-agent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Platformer;

impl Platformer {
    /// A [`Loader`](niwaki_lab::Loader) that knows no other game.
    pub fn load(name: Option<&str>) -> Result<Arc<dyn Game>, Error> {
        match name {
            None => Ok(Arc::new(Self)),
            Some(name) => Err(Error::Input(format!(
                "this plays only the platformer; `{name}` needs the `niwaki` command or Python"
            ))),
        }
    }
}

pub(crate) fn setup(own: &Table) -> Result<Setup, SettingsError> {
    Layers::of(own.clone()).get(Setup::KEYS)
}

impl Game for Platformer {
    fn name(&self) -> String {
        "the platformer".to_owned()
    }

    fn variant(&self, own: &Table) -> Option<Arc<dyn Game>> {
        let setup: Setup = Layers::of(own.clone()).get(&["controller"]).ok()?;
        match setup.controller {
            Controller::Raw => Some(Arc::new(RawPlatformer)),
            Controller::Original => Some(Arc::new(OriginalPlatformer)),
            _ => None,
        }
    }

    fn vocabulary(&self) -> &Vocabulary {
        niwaki_agent::vocabulary()
    }

    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        if inputs.max_episode_steps.is_some() {
            return Err(Error::Input(
                "`max_episode_steps` does not apply to the platformer; set its `time_limit`"
                    .to_owned(),
            ));
        }
        let task = Benchmark::new(&setup(own)?)?;
        let task = match inputs.shortcuts && inputs.deterministic {
            true => task,
            false => task.without_shortcuts(),
        };
        Ok(Evaluator::of_task(task, inputs.threads)?)
    }

    fn grammar(&self, own: &Table) -> Result<String, Error> {
        Ok(setup(own)?.controller.grammar().to_owned())
    }

    fn reference(&self, own: &Table) -> Option<String> {
        Some(setup(own).ok()?.controller.reference().to_owned())
    }

    fn settings(&self) -> Vec<Setting> {
        let mut settings = Setup::declared();
        for setting in &mut settings {
            setting.is_for_runs = matches!(
                setting.key,
                "controller" | "test_difficulties" | "win_bonus" | "training_modes"
            );
        }
        settings
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        setup(&own)?.own_settings()
    }

    fn presets(&self) -> Vec<(&'static str, &'static str)> {
        vec![
            ("papers", ""),
            ("best", include_str!("../assets/best.toml")),
        ]
    }

    fn describe(&self, own: &Table, score: &Score) -> Vec<Map<String, Value>> {
        let benchmark = setup(own)
            .ok()
            .and_then(|setup| Benchmark::new(&setup).ok());
        let record = |(episode, outcome): &(_, _)| {
            let origin = benchmark.as_ref().and_then(|it| it.origin(*episode));
            Map::from_iter([
                ("cause".to_owned(), json!(cause(outcome))),
                (
                    "difficulty".to_owned(),
                    json!(origin.map(|it| it.difficulty)),
                ),
                ("type".to_owned(), json!(origin.map(|it| it.level_type))),
            ])
        };
        score.outcomes().iter().map(record).collect()
    }

    fn units(&self) -> [&'static str; 2] {
        ["mapset", "level"]
    }
}
