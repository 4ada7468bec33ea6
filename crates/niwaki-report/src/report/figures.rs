//! What each figure shows.

use niwaki_lab::statistics::{deviation, mean};
use niwaki_lab::{Row, SavedRun};

use super::chart::{self, Drawing, Level, Line, Panel, Strip};
use super::curve::{Point, curve};
use super::panels::{Group, Member, arrange};
use super::system::{self, System, distinct};
use super::table::{Cell, Table};
use super::{sources, tables, text};

pub(super) struct Figure {
    pub name: String,
    pub caption: String,
    /// `None` if there is too little to draw.
    pub drawing: Option<Drawing>,
    /// What it plots, unless a table of the page has that.
    pub data: Option<Table>,
}

/// Draws the figures of some systems, all with the same panels and colours.
pub(super) struct Figures<'a> {
    systems: &'a [System<'a>],
    groups: Vec<Group<'a>>,
}

impl<'a> Figures<'a> {
    pub fn new(systems: &'a [System]) -> Self {
        let groups = arrange(systems);
        Self { systems, groups }
    }

    pub fn test_score(&self) -> Option<Figure> {
        let what = &format!(
            "Test score of the best tree{}",
            self.against(sources::tested_against)
        );
        self.curves("test-score", "Test score", what, Some(""), |_, row| {
            row.test_score
        })
    }

    pub fn training_score(&self) -> Option<Figure> {
        let (what, note) = ("Best training score", Some(" on the test set"));
        self.curves(
            "training-score",
            what,
            &format!("{what}{}", self.against(sources::trained_against)),
            note,
            |_, row| Some(row.best_fitness),
        )
    }

    /// Whom all the systems' scores were made against, as `of` tells that for a run.
    fn against(&self, of: fn(&SavedRun) -> String) -> String {
        distinct(self.systems.iter().flat_map(|it| it.runs).map(of)).join(" or")
    }

    pub fn metrics(&self) -> Vec<Figure> {
        let mut names = Vec::new();
        let figure = |metric: &str| {
            let mut name = format!("metric-{}", text::slug(metric));
            while names.contains(&name) {
                name += &format!("-{}", names.len() + 1);
            }
            names.push(name.clone());
            let axis = text::heading(metric);
            let what = format!("{axis} of the best tree, averaged over the test seeds");
            self.curves(&name, &axis, &what, None, |run, row| {
                system::metric(metric, run, row)
            })
        };
        let metrics = system::metrics(self.systems).into_iter();
        metrics.filter_map(figure).collect()
    }

    pub fn genome_length(&self) -> Option<Figure> {
        let what = "Genome length, as the population's mean";
        self.curves("genome-length", "Effective codons", what, None, |_, row| {
            Some(row.mean_length).filter(|&length| length > 0.0)
        })
    }

    pub fn blocks(&self) -> Option<Figure> {
        let what = "Blocks in a tree, as the population's mean";
        self.curves("blocks", "Blocks", what, None, |_, row| {
            Some(row.mean_blocks)
        })
    }

    /// Each finished run's test score, unless there is only one number to show.
    pub fn final_scores(&self) -> Option<Figure> {
        let strip = |member: &Member| {
            let (system, scores) = (member.system, member.system.final_test_scores());
            Some(Strip {
                label: system.name.clone(),
                style: member.style,
                ours: (mean(&scores)?, deviation(&scores)),
                values: scores,
                published: system.published.as_ref().map(|it| (it.mean, it.deviation)),
                reference: system.reference().map(|reference| reference.test_score),
            })
        };
        let members = self.groups.iter().flat_map(|group| &group.members);
        let strips: Vec<_> = members.filter_map(strip).collect();
        let budgets = distinct(self.systems.iter().filter_map(tables::other_budget));
        let published = budgets.iter().fold("published".to_owned(), |label, it| {
            format!("{label}, after {} evaluations", text::number(*it as f64, 0))
        });
        let runs: usize = strips.iter().map(|strip| strip.values.len()).sum();
        (runs > 1).then(|| Figure {
            name: "final-scores".to_owned(),
            caption: "Final test score: a dot for each finished run, and their mean ± standard \
                deviation."
                .to_owned(),
            drawing: Some(Drawing::new(|width| {
                chart::strips("Final test score", &strips, &published, width)
            })),
            data: None,
        })
    }

    /// A value against evaluations. With a `reference_note`, the reference behaviours are drawn,
    /// and the note follows their names.
    fn curves(
        &self,
        name: &str,
        axis: &str,
        what: &str,
        reference_note: Option<&str>,
        of: impl Fn(&SavedRun, &Row) -> Option<f64>,
    ) -> Option<Figure> {
        let mut rows = Vec::new();
        let (mut panels, mut has_line) = (Vec::new(), false);
        let ends = self
            .systems
            .iter()
            .flat_map(System::shown)
            .filter_map(|run| run.history().last());
        let end = ends.map(|row| row.evaluations).max().unwrap_or(0) as f64;
        for group in &self.groups {
            let mut panel = Panel::titled(&group.title);
            for member in &group.members {
                let (system, mut points) = (member.system, curve(member.system, &of));
                // Runs that end apart give several points, which are no curve if each was tested once.
                let values =
                    |run: &SavedRun| run.history().iter().filter_map(|row| of(run, row)).count();
                has_line |=
                    points.len() > 1 && system.shown().into_iter().any(|run| values(run) > 1);
                let last = points
                    .last()
                    .filter(|last| system.stops_early() && last.evaluations < end);
                points.extend(last.map(|&last| Point {
                    evaluations: end,
                    ..last
                }));
                rows.extend(points.iter().map(|&point| (system, point)));
                panel.lines.extend((!points.is_empty()).then(|| Line {
                    label: member.label.clone(),
                    style: member.style,
                    dashed: system.is_provisional(),
                    points,
                }));
            }
            let members = group.members.iter();
            panel.levels = distinct(members.filter_map(|member| {
                let reference = member.system.reference()?;
                Some(Level {
                    label: format!(
                        "{}{}: {}",
                        reference.name,
                        reference_note?,
                        text::score(reference.test_score)
                    ),
                    value: reference.test_score,
                })
            }));
            panels.extend((!panel.lines.is_empty()).then_some(panel));
        }
        if rows.is_empty() {
            return None;
        }

        let mut caption = format!("{what}.");
        if has_line && rows.iter().any(|(_, point)| point.deviation.is_some()) {
            caption += " Lines are means over runs, and bands are ± one standard deviation.";
        }
        if has_line && rows.iter().any(|(system, _)| system.stops_early()) {
            caption += " A run that stopped early carries its last value on.";
        }
        if rows.iter().any(|(system, _)| system.is_provisional()) {
            caption += " Dashed lines are unfinished.";
        }
        let data = Table::new(name, "")
            .column("system", &rows, |it| Cell::text(it.0.label()))
            .column("runs", &rows, |it| Cell::count(it.0.shown().len()))
            .column("evaluations", &rows, |it| Cell::number(it.1.evaluations))
            .column("mean", &rows, |it| Cell::number(it.1.mean))
            .column("sd", &rows, |it| Cell::Number(it.1.deviation));
        Some(Figure {
            name: name.to_owned(),
            caption,
            drawing: has_line.then(|| Drawing::new(|width| chart::curves(axis, &panels, width))),
            data: Some(data),
        })
    }
}
