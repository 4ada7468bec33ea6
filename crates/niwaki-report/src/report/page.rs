//! The order of the report, and its page.

use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::comparison::{Comparison, Matrix, unlike_terms};
use super::figures::{Figure, Figures};
use super::system::System;
use super::table::Table;
use super::trees::{self, Replayer, Showing};
use super::{cast, champions, files, fronts, tables, text};

enum Part<'a> {
    Table(Table),
    /// A long table, which the page shows on request under this summary.
    Folded(&'static str, Table),
    Figure(Figure),
    Matrix(Matrix<'a>),
    Tree(Showing),
}

pub(super) struct Page<'a> {
    title: &'a str,
    systems: &'a [System<'a>],
    sections: Vec<(&'static str, Vec<Part<'a>>)>,
}

impl<'a> Page<'a> {
    pub fn new(
        title: &'a str,
        systems: &'a [System],
        named_pairs: &[[String; 2]],
        replayer: Replayer,
    ) -> Self {
        let (figures, comparison) = (Figures::new(systems), Comparison::of(systems, named_pairs));
        let table = |table: Table| (table.rows() > 0).then_some(Part::Table(table));
        let folded = |name, table: Table| (table.rows() > 0).then_some(Part::Folded(name, table));
        let figure = |figure: Option<Figure>| figure.map(Part::Figure);

        let scores = vec![
            table(tables::final_scores(systems)),
            figure(figures.final_scores()),
        ];
        let learning = vec![
            figure(figures.test_score()),
            figure(figures.training_score()),
            table(tables::fits(systems, "test", |row| row.test_score)),
            table(tables::fits(systems, "training", |row| {
                Some(row.best_fitness)
            })),
        ];
        let pairs = match named_pairs {
            [] => folded("Every pair, with U and p", comparison.table()),
            _ => table(comparison.table()),
        };
        let tests = vec![comparison.matrix().map(Part::Matrix), pairs];
        let mut behaviour = vec![table(tables::final_metrics(systems))];
        behaviour.extend(figures.metrics().into_iter().map(Some).map(figure));
        let size = vec![
            table(tables::final_sizes(systems)),
            figure(figures.genome_length()),
            figure(figures.blocks()),
        ];
        let fronts = systems
            .iter()
            .zip(1..)
            .filter_map(|(system, number)| fronts::front(system, number));
        let fronts = fronts
            .flat_map(|(plot, trees)| [figure(plot), folded("The trees of the front", trees)]);
        let details = vec![
            table(tables::settings(systems)),
            folded("Every run", tables::runs(systems)),
        ];
        let trees = systems
            .iter()
            .zip(1..)
            .map(|(system, number)| trees::show(system, number, replayer).map(Part::Tree));
        let champions = systems
            .iter()
            .zip(1..)
            .map(|(it, number)| champions::table(it, number).map(Part::Table));
        let casts = systems
            .iter()
            .zip(1..)
            .map(|(it, number)| cast::show(it, number, replayer).map(Part::Tree));
        let sections = [
            ("Cast", casts.collect()),
            ("Best trees", trees.collect()),
            ("Champions", champions.collect()),
            ("Final scores", scores),
            ("Learning curves", learning),
            ("Rank tests", tests),
            ("Behaviour", behaviour),
            ("Size", size),
            ("Trade-offs", fronts.collect()),
            ("Settings and runs", details),
        ];
        let sections = sections
            .into_iter()
            .map(|(title, parts)| (title, parts.into_iter().flatten().collect::<Vec<_>>()))
            .filter(|(_, parts)| !parts.is_empty())
            .collect();
        Self {
            title,
            systems,
            sections,
        }
    }

    /// The name and the text of each file beside the page.
    pub fn attachments(&self) -> Vec<(String, String)> {
        let csv = |table: &Table| (format!("{}.csv", table.name), table.csv());
        let mut files = Vec::new();
        for part in self.sections.iter().flat_map(|(_, parts)| parts) {
            match part {
                Part::Table(table) | Part::Folded(_, table) => files.push(csv(table)),
                Part::Figure(figure) => {
                    files.extend(
                        figure
                            .drawing
                            .iter()
                            .map(|it| (format!("{}.svg", figure.name), it.wide.clone())),
                    );
                    files.extend(figure.data.as_ref().map(csv));
                }
                Part::Tree(tree) => files.extend(tree.files.clone()),
                Part::Matrix(_) => {}
            }
        }
        files
    }

    pub fn html(&self) -> String {
        let systems = || self.systems.iter();
        let section = |(title, parts): &(&str, Vec<Part>)| {
            let parts: Vec<_> = parts.iter().map(Part::context).collect();
            context! { title, id => text::slug(title), parts }
        };
        let names = |which: fn(&&System) -> bool| -> Vec<_> {
            systems().filter(which).map(|system| &system.name).collect()
        };
        let page = context! {
            title => self.title,
            signature => Value::from_safe_string(files::SIGNATURE.to_owned()),
            version => env!("CARGO_PKG_VERSION"),
            systems => systems().count(),
            planned => systems().map(|system| system.planned).sum::<usize>(),
            finished => systems().flat_map(System::finished).count(),
            is_empty => systems().all(|system| system.shown().is_empty()),
            mixed_budgets => names(|system| system.budgets().len() > 1),
            unlike_terms => unlike_terms(self.systems),
            sections => self.sections.iter().map(section).collect::<Vec<_>>(),
        };
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_trim_blocks(true);
        // The name's extension turns on HTML escaping.
        environment
            .render_named_str(
                "page.html",
                concat!(include_str!("cast.html"), include_str!("page.html")),
                page,
            )
            .expect("the template fits its context")
    }
}

impl Part<'_> {
    fn context(&self) -> Value {
        match self {
            Self::Table(table) => context! { table => table.shown() },
            Self::Folded(summary, table) => context! { summary, table => table.shown() },
            Self::Figure(figure) => context! {
                svg => figure.drawing.as_ref().map(|it| [&it.wide, &it.narrow].map(|svg| Value::from_safe_string(svg.clone()))),
                name => figure.name,
                caption => figure.caption,
                has_data => figure.data.is_some(),
            },
            Self::Matrix(matrix) => context! { matrix },
            Self::Tree(tree) => tree.context.clone(),
        }
    }
}
