//! The methods by which a [`Task`](crate::Task) or an [`Evaluator`](crate::Evaluator) described its
//! game before there was a [`Description`](crate::Description).

/// Declares them in a trait, with a default `description` that is made of their answers.
macro_rules! released_methods {
    () => {
        /// Its cases, metrics and seeds. By default it has one case, no metrics and any seed.
        #[allow(deprecated)]
        fn description(&self) -> $crate::Description {
            let leaves = 0..self.vocabulary().leaves().len();
            $crate::Description {
                cases: self.cases(),
                test_cases: self.test_cases(),
                metrics: self.metrics(),
                seeds: self.seeds(),
                pure_leaves: leaves.filter(|&leaf| self.only_looks(leaf)).collect(),
                revision: self.revision(),
            }
        }

        /// See [`Description::cases`](crate::Description::cases).
        #[deprecated(note = "use `description`")]
        fn cases(&self) -> usize {
            1
        }

        /// See [`Description::test_cases`](crate::Description::test_cases).
        #[deprecated(note = "use `description`")]
        #[allow(deprecated)]
        fn test_cases(&self) -> std::ops::Range<usize> {
            0..self.cases()
        }

        /// See [`Description::metrics`](crate::Description::metrics).
        #[deprecated(note = "use `description`")]
        fn metrics(&self) -> Vec<String> {
            Vec::new()
        }

        /// See [`Description::seeds`](crate::Description::seeds).
        #[deprecated(note = "use `description`")]
        fn seeds(&self) -> std::ops::RangeInclusive<i64> {
            i64::MIN..=i64::MAX
        }

        /// See [`Description::pure_leaves`](crate::Description::pure_leaves).
        #[deprecated(note = "use `description`")]
        fn only_looks(&self, _leaf: usize) -> bool {
            false
        }

        /// See [`Description::revision`](crate::Description::revision).
        #[deprecated(note = "use `description`")]
        fn revision(&self) -> u32 {
            0
        }
    };
}

pub(crate) use released_methods;

/// Answers them from `description`, for a type on which released programs can call them.
#[doc(hidden)]
#[macro_export]
macro_rules! answer_released_methods {
    () => {
        fn cases(&self) -> usize {
            self.description().cases
        }

        fn test_cases(&self) -> std::ops::Range<usize> {
            self.description().test_cases
        }

        fn metrics(&self) -> Vec<String> {
            self.description().metrics
        }

        fn seeds(&self) -> std::ops::RangeInclusive<i64> {
            self.description().seeds
        }

        fn only_looks(&self, leaf: usize) -> bool {
            self.description().pure_leaves.contains(&leaf)
        }

        fn revision(&self) -> u32 {
            self.description().revision
        }
    };
}
