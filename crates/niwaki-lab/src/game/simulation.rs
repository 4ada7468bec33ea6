//! A [`Simulation`] as a [`Game`].

use niwaki_bt::Vocabulary;
use niwaki_play::{Evaluator, Simulated, Simulation};
use niwaki_support::Error;
use toml::Table;

use super::Game;
use crate::settings::Inputs;

impl<S: Simulation> Game for Simulated<S> {
    fn name(&self) -> String {
        S::NAME.to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.interface().vocabulary()
    }

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        Ok(self.evaluator(inputs.threads)?)
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(S::grammar().unwrap_or_else(|| self.interface().grammar()))
    }

    fn defaults(&self) -> String {
        S::DEFAULTS.to_owned()
    }
}
