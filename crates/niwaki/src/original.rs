//! The game of `--controller original`: the platformer, with names read as the papers' authors meant them.

use niwaki_agent::Controller;
use niwaki_bt::Vocabulary;
use niwaki_lab::{Error, Game, Inputs, Score, Setting, SettingsError};
use niwaki_play::Evaluator;
use serde_json::{Map, Value};
use toml::Table;

use crate::Platformer;

pub(crate) struct OriginalPlatformer;

impl Game for OriginalPlatformer {
    fn vocabulary(&self) -> &Vocabulary {
        Controller::Original.vocabulary()
    }

    fn name(&self) -> String {
        Platformer.name()
    }

    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        Platformer.evaluator(own, inputs)
    }

    fn grammar(&self, own: &Table) -> Result<String, Error> {
        Platformer.grammar(own)
    }

    fn reference(&self, own: &Table) -> Option<String> {
        Platformer.reference(own)
    }

    fn settings(&self) -> Vec<Setting> {
        Platformer.settings()
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        Platformer.record(own)
    }

    fn presets(&self) -> Vec<(&'static str, &'static str)> {
        Platformer.presets()
    }

    fn describe(&self, own: &Table, score: &Score) -> Vec<Map<String, Value>> {
        Platformer.describe(own, score)
    }

    fn units(&self) -> [&'static str; 2] {
        Platformer.units()
    }
}
